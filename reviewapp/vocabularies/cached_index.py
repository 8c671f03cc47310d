"""An index that remembers its latest answers, since the documents of a corpus share many phrases."""

from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock

from pipeline.embedding.index import ConceptIndex
from pipeline.records import Menu

# A full menu takes about 5 KB, and most are a quarter as long.
_MENUS = 10_000


class CachedIndex:
    def __init__(self, index: ConceptIndex, size: int = _MENUS) -> None:
        self._index, self._size = index, size
        self._menus: OrderedDict[tuple[str, int], Menu] = OrderedDict()
        self._lock = Lock()

    def nearest(self, texts: Sequence[str], count: int) -> list[Menu]:
        with self._lock:
            menus = {text: self._menus[text, count] for text in texts if (text, count) in self._menus}
        if new := [text for text in dict.fromkeys(texts) if text not in menus]:
            menus.update(zip(new, self._index.nearest(new, count), strict=True))
        with self._lock:
            for text, menu in menus.items():
                self._menus[text, count] = menu
                self._menus.move_to_end((text, count))
            while len(self._menus) > self._size:
                self._menus.popitem(last=False)
        return [menus[text] for text in texts]
