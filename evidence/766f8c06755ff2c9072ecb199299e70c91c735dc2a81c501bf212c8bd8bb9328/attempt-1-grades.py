def course_grade(results):
    marked = [(score, weight) for score, weight in results if score is not None and weight != 0]
    total_weight = sum(weight for score, weight in marked)
    if total_weight == 0:
        return None
    points = sum(score * weight for score, weight in marked)
    return points / len(marked)
