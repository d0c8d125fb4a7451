def course_grade(results):
    marked = [(score, weight) for score, weight in results if score is not None and weight != 0]
    if not marked:
        return None
    total_weight = sum(weight for score, weight in marked)
    points = sum(score * weight for score, weight in marked)
    return points / total_weight
