"""The demo's task and posts in a project of their own."""

from reviewapp.accounts.models import User
from reviewapp.console import headless
from reviewapp.demo import task
from reviewapp.projects.examples import save_example
from reviewapp.projects.models import Corpus, Project
from reviewapp.projects.services import create_project
from reviewapp.vocabularies.branches import set_branches
from reviewapp.vocabularies.models import Vocabulary


def posts(user: User, project_name: str) -> Corpus:
    """Every step can be repeated. Nobody reviews here, so no run has a memory."""
    project = Project.objects.filter(name=project_name).first() or create_project(
        user=user, name=project_name, entity=task.ENTITY, guidelines=task.GUIDELINES
    )
    for text, mentions in task.examples().items():
        if not project.examples.filter(text=text).exists():
            save_example(user=user, project=project, text=text, mentions=mentions)
    vocabulary = Vocabulary.current_in(project) or headless.import_vocabulary(
        user, project, task.ontology(), name=task.VOCABULARY, credit=task.CREDIT
    )
    set_branches(user=user, project=project, codes=[task.BRANCH])
    if (vectors := vocabulary.vectors) and not vectors.ready:
        headless.wait_for_job(vectors, "Embedding the vocabulary's names")
    return project.corpora.first() or headless.import_corpus(user, project, task.POSTS, name=task.CORPUS)
