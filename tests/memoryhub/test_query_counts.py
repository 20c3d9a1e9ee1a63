from benchmarks import pages
from memories.actions.accounts.keys import authenticate

TEXTS = [f"Note {n} is about the weather." for n in range(400)]


def test_no_page_makes_more_queries_for_more_rows(org, outsider):
    counts = []
    for each, size in ((org, 40), (outsider, 400)):
        agent = authenticate(each.agent.secret)
        pages.fill(agent, TEXTS, size)
        visits = pages.visits(agent, TEXTS[0])
        counts.append({path: pages.measure(visit, 1)["queries"] for path, visit in visits.items()})
    few, many = counts
    assert {path: (few[path], count) for path, count in many.items() if count > few[path]} == {}
