from django import template

from reviewapp.consistency.status import duration

register = template.Library()
register.filter(duration)


@register.filter
def about(question: str, subject: str) -> str:
    return question.replace("{subject}", subject)


@register.filter
def percent(share: float) -> str:
    """Only what is perfect may look it: one miss in a thousand is not shown as 0%."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1%" if share < 0.01 else ">99%"
    return f"{share:.0%}"
