from django import template

register = template.Library()


@register.filter
def exactly(share: float) -> str:
    """As a percentage, with the digits that it has: a promise is never rounded up."""
    return f"{share * 100:g}%"
