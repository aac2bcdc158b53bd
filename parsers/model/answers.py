"""Yes, no, or None for an answer that is not known."""

Answer = bool | None


def both(left: Answer, right: Answer) -> Answer:
    if left is False or right is False:
        return False
    return left and right


def either(left: Answer, right: Answer) -> Answer:
    if left or right:
        return True
    if left is None or right is None:
        return None
    return False


def negated(answer: Answer) -> Answer:
    return None if answer is None else not answer
