"""The request that accepts a record as it stands."""

from typing import Any


def accepted(state: dict[str, Any]) -> dict[str, Any]:
    mark = state["focus"]
    about = {"document": state["document"], **{key: mark[key] for key in ("segments", "record", "seen")}}
    mentions = [{"segments": mark["segments"], "codes": mark["codes"]}] if mark["segments"] else []
    return {"about": about, "mentions": mentions, "shown": state["shown"], "seconds": 2}
