def course_grade(results):
    marked = [(score, weight) for score, weight in results if score is not None]
    total_weight = sum(weight for score, weight in marked)
    if total_weight == 0:
        return None
    if total_weight > 0:
        points = sum(score * weight for score, weight in marked)
        return points / total_weight
    return None
