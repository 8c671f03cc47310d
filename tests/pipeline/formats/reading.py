from io import BytesIO

from pipeline.formats import Report, read_corpus, read_vocabulary


def _file(content):
    return BytesIO(content.encode() if isinstance(content, str) else content)


def corpus(content, name, **options):
    report = Report()
    return list(read_corpus(_file(content), name, report, **options)), report


def vocabulary(content, name):
    report = Report()
    return list(read_vocabulary(_file(content), name, report)), report


def problems(report):
    return [(problem.place, problem.skipped) for problem in report.problems]
