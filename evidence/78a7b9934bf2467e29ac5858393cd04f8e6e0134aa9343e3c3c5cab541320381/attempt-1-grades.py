def course_grade(results):
    marked = [score for score, weight in results if score is not None and weight is not None]
    unmarked = [(score, weight) for score, weight in results if score is None or weight is None]
    if len(marked) == 0:
        return None
    points = sum(score * weight for score, weight in marked)
    return points / len(marked) if len(unmarked) == 0 else None
