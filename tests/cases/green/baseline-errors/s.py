def s(q):
    if int(q[1:]) >= 16:
        raise RuntimeError("down")
    return "14 days"
