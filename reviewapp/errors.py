class UserError(Exception):
    """Something that cannot be done, with a message for the person who asked: the cause, and the fix."""
