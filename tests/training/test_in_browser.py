from tests.desk.drivers import Desk
from tests.learning.scene import active, answers, documents


def test_a_correction_changes_the_next_runs_answer_and_its_undo_changes_it_back(
    live_server, page, project, lead, corpus, run_now, work
):
    root = f"{live_server.url}/projects/{project.pk}"
    desk = Desk(page, f"{root}/review/")
    page.set_default_timeout(90_000)

    def pick_of_the_next_run():
        desk.leave()
        page.goto(f"{root}/runs/new/")
        page.get_by_role("button", name="Start the run").click()
        page.locator("#run h1", has_text="Running").wait_for()
        work()
        desk.visit("?text=post-2")
        return desk.text("#lines li:has(.badge-accent)"), answers(active(corpus))["Foggy again."]

    documents(corpus, "So foggy today.", "Foggy again.")
    run_now()
    desk.sign_in(lead)
    desk.visit().choose("Lethargy")
    page.locator("[data-command=hint]", has_text="Lethargy ×1").wait_for()

    shown, stored = pick_of_the_next_run()
    assert ("Lethargy" in shown, stored) == (True, [("Foggy", "S:3", False)])

    page.goto(f"{root}/review/history/")
    with page.expect_navigation():
        page.get_by_role("button", name="Undo").click()
    page.goto(f"{root}/learning/")
    assert "Nothing is remembered yet" in desk.text("main")
    shown, stored = pick_of_the_next_run()
    assert ("Confusion" in shown, stored) == (True, [("Foggy", "S:2", False)])

    page.goto(f"{root}/learning/")
    page.get_by_label("Rule on a wording").fill("again")
    page.keyboard.press("Enter")
    page.get_by_label("Search the vocabulary").fill("chills")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Settle as Chills").click()
    page.locator("h1", has_text="Settled").wait_for()
    assert ("again", "S:12", True) in answers(run_now())["Foggy again."]
    desk.leave()
    assert not desk.errors
