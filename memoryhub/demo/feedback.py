"""The demo's assistants at work: what they ask, what they make of the answers, and how it ends."""

from audit.actors import Actor
from memories.actions.feedback import Feedback, TaskOutcome, give_feedback, report_outcome
from memories.actions.recall import recall
from memories.inputs import Question

#: The owner, the query, and words of the memory that the task needs. Some are not remembered.
TASKS = [
    ("maya", "What time is it all right to phone her?", "10:00"),
    ("maya", "How long should my reply be?", "short replies"),
    ("maya", "What happened to shipment HB-2291?", "HB-2291"),
    ("maya", "What are we waiting for from Maya?", "photos"),
    ("maya", "Would she consider rail?", "rail"),
    ("maya", "Until when does Leeds take deliveries?", "Leeds"),
    ("maya", "Which plan is she on?", "plan"),
    ("maya", "Which football club does she support?", "football"),
    ("maya", "Who is her customs broker?", "broker"),
    ("maya", "Does she speak Portuguese?", "Portuguese"),
    ("lin", "订餐要注意什么？", "花生"),
    ("lin", "报销单要抄送给谁？", "小周"),
    ("lin", "合同 HT-2046-0137 续签了吗？", "续签"),
    ("lin", "发票抬头写什么？", "抬头"),
    ("lin", "货损了怎么索赔？", "索赔"),
    ("lin", "她喜欢看什么电影？", "电影"),
    ("lin", "她家养宠物吗？", "宠物"),
]
#: The customer answers that the spare warehouse has closed.
MISLED = ("lin", "备用仓在哪里？", "义乌")


def play(agent: Actor) -> None:
    """A task succeeds if its recall brought the memory that it needed."""
    for task in [*TASKS, MISLED]:
        owner_id, query, needed = task
        answer = recall(agent, Question(owner_id=owner_id, query=query))
        found = next((result for result in answer.results if needed in result.content), None)
        wrong = task == MISLED
        if found:
            said = Feedback(memory_id=found.id, helpful=not wrong, wrong=wrong, query=query)
            give_feedback(agent, answer.recall_id, said)
        report_outcome(agent, answer.recall_id, TaskOutcome(succeeded=bool(found) and not wrong))
