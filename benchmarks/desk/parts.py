"""The review desk on a real instance: its reach, speed, weight and accessibility."""

import json
import random
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page

from benchmarks.figures import Figure
from benchmarks.keys import keyed
from benchmarks.paths import HPO, MEDIC_2012, NCBI_DEVELOP, NCBI_TRAIN
from benchmarks.shared.site import Endpoints, Site, instance, step
from pipeline.documents import Annotation, Document
from pipeline.formats import Report, read_corpus, read_vocabulary
from pipeline.text.spans import Segments, as_segments
from pipeline.vocabulary import Vocabulary
from tests.consistency.models import POST, Lister
from tests.instance import JUDGE, READER
from tests.scripted import ScriptedServer

ABSTRACTS = 20
RECORDS = 50
TYPED_NAMES = 40

_EXPECTED = {"breast cancer": "D001943", "wilson desease": "D006527", "DMD": "D020388"}
_READY = "body:not(:has([aria-busy=true]))"
_READING_MS = 400
# From the key's own timestamp to just after the first frame that shows the record which the server then
# confirms; and to the frame in which the decision is saved and the next key would be taken.
_STOPWATCH = """
    window.painted = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
        const bench = document.getElementById("bench"), firstSeen = {};
        const watch = new MutationObserver(() => {
            const { record } = bench.dataset, saved = bench.ariaBusy === "false";
            if (saved) watch.disconnect();
            requestAnimationFrame(() => setTimeout(() => {
                const now = performance.now() - timeStamp;
                firstSeen[record] ??= now;
                if (saved) done([firstSeen[record], now]);
            }));
        });
        watch.observe(bench, { childList: true });
    }, { once: true, capture: true })); null
"""
_LINKS = "[...document.links].map((link) => link.href)"
_WEIGHT = """performance.getEntriesByType("resource")
    .filter(({ name }) => /\\.(js|css)$/.test(name)).reduce((sum, each) => sum + each.decodedBodySize, 0)"""


def perfect() -> Iterator[Figure | str]:
    """Gold plays the reviewer: first the held queue, then each document in full."""
    with _instance() as running:
        site = _site(running, MEDIC_2012, NCBI_DEVELOP, ABSTRACTS)
        desk, gold = Endpoints(site), _gold(site)
        yield Figure("F1 before review", _exported_f1(running, site))
        state, decisions = desk.post("show", {}), 0
        while state:
            state = _correct(desk, {}, state["document"], state["focus"], gold[state["document"]])
            decisions += 1
        yield Figure("F1 after the held queue", _exported_f1(running, site))
        for document, mentions in gold.items():
            decisions += _read_in_full(desk, document, mentions)
        yield Figure(f"Decisions on {len(gold)} abstracts", decisions)
        yield Figure("F1 of the export, exact span plus code", _exported_f1(running, site), at_least=1)


def keys() -> Iterator[Figure | str]:
    with _instance() as running:
        site = _site(running, MEDIC_2012, NCBI_DEVELOP, ABSTRACTS)
        Endpoints(site).wait_for_encoder()
        with site.browser() as page:
            yield from _decide_by_keys(page, site, at_most=100)
            yield Figure("Script and style, uncompressed", page.evaluate(_WEIGHT) / 1000, "kB", at_most=200)


def busy(reader: str = READER, judge: str = JUDGE) -> Iterator[Figure | str]:
    """The same keys, while a run with real models goes on."""
    with _instance(reader, judge) as running:
        site = _site(running, MEDIC_2012, NCBI_DEVELOP, ABSTRACTS)
        run = step(running, "benchmarks.desk.steps:start_load", site.id, NCBI_TRAIN, reader, judge)
        time.sleep(20 if reader else 0)
        with site.browser() as page:
            yield Figure("Processor use before the first key", psutil.cpu_percent(2), "%", at_least=80)
            yield from _decide_by_keys(page, site, at_most=300)
        yield Figure(
            "Runs still going at the end", step(running, "benchmarks.desk.steps:end_load", run), at_least=1
        )


def search() -> Iterator[Figure | str]:
    """Names typed letter by letter, and once more with a slip. Each prefix is one request."""
    with _instance() as running:
        for label, path in (("MEDIC", MEDIC_2012), ("HPO", HPO)):
            desk, vocabulary = Endpoints(_site(running, path)), _vocabulary(path)
            desk.wait_for_encoder()
            times, without_meaning = [], 0
            for query in _typed(vocabulary):
                began = time.perf_counter()
                without_meaning += "not available" in desk.search(query)["html"]
                times.append((time.perf_counter() - began) * 1000)
            yield Figure(f"{label}: median of {len(times)} searches", float(np.median(times)), "ms")
            yield Figure(f"{label}: search p95", float(np.percentile(times, 95)), "ms", at_most=100)
            yield Figure(f"{label}: searches that went without the encoder", without_meaning, at_most=0)
            for query, code in _EXPECTED.items() if path == MEDIC_2012 else ():
                place = desk.search(query)["codes"].index(vocabulary.resolve(code)[0].code) + 1
                yield Figure(f"Line of {vocabulary.resolve(code)[0].name} for “{query}”", place, at_most=1)


def accessibility() -> Iterator[Figure | str]:
    """axe-core on one page of each kind that links lead to, light and dark."""
    with _scripted_models() as address, _instance(OLLAMA_HOST=address) as running:
        site = _site(running, MEDIC_2012, NCBI_DEVELOP, 3)
        step(running, "benchmarks.desk.steps:experiment", site.id, "reader", POST)
        with site.browser() as page:
            faults = pages = 0
            for kind in _crawl(page, site):
                pages += 1
                for scheme in ("light", "dark"):
                    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
                    for found in Axe().run(page).response["violations"]:
                        if found["impact"] in ("serious", "critical"):
                            faults += 1
                            yield f"{kind}, {scheme}: {found['id']} at {found['nodes'][0]['target']}"
        yield Figure(f"Serious or critical findings on {pages} kinds of page", faults, at_most=0)


def _instance(reader: str = "", judge: str = "", **variables: str) -> AbstractContextManager[Any]:
    """It is kept, so that each vocabulary is embedded once."""
    return instance(reader, judge, keyed("desk", "benchmarks.desk.steps", MEDIC_2012, HPO), **variables)


def _site(running: Any, vocabulary: Path, corpus: Path | str = "", documents: int = 0) -> Site:
    project = step(running, "benchmarks.desk.steps:project", vocabulary, corpus, documents)
    return Site(running.url.rstrip("/"), **project)


@contextmanager
def _scripted_models() -> Iterator[str]:
    """The address of a model server with one scripted lister, `reader`, whose items have each standing."""
    make_server: Any = ScriptedServer
    make_script: Any = Lister
    server = make_server()
    surveys = [["rash", "nausea", "tablets", "fever"], ["rash", "tablets"], ["rash"], "["]
    server.script = make_script(surveys, deny={"tablets"})
    server.start()
    try:
        yield server.url
    finally:
        server.stop()


def _vocabulary(path: Path) -> Vocabulary:
    with path.open("rb") as file:
        return Vocabulary(read_vocabulary(file, path.name, Report()))


def _gold(site: Site) -> dict[int, dict[Segments, Annotation]]:
    with NCBI_DEVELOP.open("rb") as file:
        documents: list[Document] = list(
            islice(read_corpus(file, NCBI_DEVELOP.name, Report()), len(site.documents))
        )
    return {site.documents[each.id]: {a.segments: a for a in each.annotations or ()} for each in documents}


def _mention(desk: Endpoints, annotation: Annotation) -> dict[str, Any]:
    """With the codes that a reviewer would find by typing gold's into the search box."""
    found = [desk.search(code) for code in annotation.codes]
    return {"segments": annotation.segments, "codes": [each["codes"][0] for each in found if each["exact"]]}


def _correct(
    desk: Endpoints, view: dict[str, Any], document: int, mark: Any, gold: dict[Segments, Annotation]
) -> Any:
    right = gold.get(as_segments(mark["segments"]))
    about = {"document": document, **{key: mark[key] for key in ("segments", "record", "seen")}}
    return desk.post("decide", view, about=about, mentions=[_mention(desk, right)] if right else [])


def _read_in_full(desk: Endpoints, document: int, gold: dict[Segments, Annotation]) -> int:
    view = {"document": document}
    state = desk.post("show", view)
    undecided = [mark for mark in state["marks"] if not mark["seen"]]
    for mark in undecided:
        state = _correct(desk, view, document, mark, gold)
    missed = gold.keys() - {as_segments(mark["segments"]) for mark in state["marks"]}
    for segments in missed:
        state = desk.post("decide", view, about=view, mentions=[_mention(desk, gold[segments])])
    desk.post("complete", view, **{key: state[key] for key in ("document", "stretch", "fingerprint")})
    return len(undecided) + len(missed)


def _exported_f1(running: Any, site: Site) -> float:
    out = running.scratch / f"export-{time.monotonic_ns()}"
    running.holdback("export", site.id, "--content", "records", "--out", out)
    scored = running.holdback(
        "score", out / "data.jsonl", "--gold", NCBI_DEVELOP, "--vocabulary", MEDIC_2012, "--json"
    )
    return float(json.loads(scored.stdout)["exact"]["f1"])


def _decide_by_keys(page: Page, site: Site, at_most: int) -> Iterator[Figure]:
    """A digit where gold's concept is in the first nine lines, `x` where gold has no mention, else search."""
    gold, vocabulary = _gold(site), _vocabulary(MEDIC_2012)
    times, on_menu, one_key = [], 0, 0
    with page.expect_response("**/bench/show") as reply:
        page.goto(site.desk)
    for _ in range(RECORDS):
        state = reply.value.json()["state"]
        page.wait_for_selector(_READY)
        page.wait_for_timeout(_READING_MS)
        right = gold[state["document"]].get(as_segments(state["focus"]["segments"]))
        codes = [
            concept.code for code in (right.codes if right else ()) for concept in vocabulary.resolve(code)
        ]
        lines = page.eval_on_selector_all(
            "[role=option]", "all => all.slice(0, 9).map((li) => li.dataset.code)"
        )
        key = next((str(n) for n, code in enumerate(lines, 1) if code in codes), "0" if right else "x")
        if codes and key == "0":
            page.keyboard.type(f"/{codes[0]}")
            page.wait_for_selector(_READY)
            key = "Enter"
        page.evaluate(_STOPWATCH)
        with page.expect_response("**/bench/decide") as reply:
            page.keyboard.press(key)
        times.append(page.evaluate("window.painted"))
        if key in "123456789":
            on_menu += 1
            one_key += (
                reply.value.ok
                and json.loads(reply.value.request.post_data or "")["mentions"][0]["codes"][0] in codes
            )
    page.wait_for_timeout(2 * _READING_MS)
    done = re.search(r"(\d+) done", page.inner_text("#counts"))
    yield Figure("Records decided without the mouse", done and int(done[1]), at_least=RECORDS)
    yield Figure(
        "With the right concept in the first nine lines, decided by one key", one_key, at_least=on_menu
    )
    (painted, saved), (painted_p95, saved_p95) = np.percentile(times, [50, 95], axis=0).tolist()
    yield Figure("Key press to next record painted, median", painted, "ms")
    yield Figure("Key press to next record painted, p95", painted_p95, "ms", at_most=at_most)
    yield Figure("Key press to saved and ready for a key, median", saved, "ms")
    yield Figure("Key press to saved and ready for a key, p95", saved_p95, "ms")


def _typed(vocabulary: Vocabulary) -> Iterator[str]:
    chance = random.Random(0)
    for concept in chance.sample(vocabulary.usable, TYPED_NAMES):
        name = chance.choice(concept.names)[:30]
        yield from (name[: n + 1] for n in range(len(name)))
        slip = chance.randrange(len(name))
        yield f"{name[:slip]}e{name[slip + 1 :]}"


def _crawl(page: Page, site: Site) -> Iterator[str]:
    """Open one page of each kind, and yield the kind while it is open."""
    waiting, seen = [f"{site.url}/", site.desk], set()
    while waiting:
        address = waiting.pop().partition("#")[0]
        kind = site.kind_of(address)
        if not address.startswith(site.url) or kind in seen:
            continue
        seen.add(kind)
        if "text/html" in page.request.get(address).headers.get("content-type", ""):
            page.goto(address)
            page.wait_for_selector(_READY)
            waiting += page.evaluate(_LINKS)
            yield kind


PARTS = {"perfect": perfect, "keys": keys, "search": search, "accessibility": accessibility, "busy": busy}
