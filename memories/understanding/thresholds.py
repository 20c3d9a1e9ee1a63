"""How sure the local reader must be of each thing. training/README.md says why."""

#: A clause is worth keeping.
KEEP = 0.8
#: The same for a preference or a constraint, which is seldom a passing remark.
KEEP_RULE = 0.4
#: The same for a clause that names its own end, such as "本周不收货", and so is soon gone anyway.
KEEP_FOR_A_WHILE = 0.3
#: The same for what is to be done "in the meantime", which the network takes for a passing request.
KEEP_MEANWHILE = 0.1
#: The same for a clause that is joined to one worth keeping, and may qualify it.
KEEP_JOINED = 0.3
#: The same for a short answer to a question. The network gives an empty "ok" about 0.01.
KEEP_ANSWER = 0.15
#: The same for giving one's name, number or mail address.
KEEP_INTRODUCTION = 0.05
#: It is kept only if it changes a memory, which is the better evidence of its worth.
KEEP_AS_CHANGE = 0.1
#: So unlikely to be worth keeping that even a language model is not believed about it.
SURELY_NOTHING = 0.04
#: It is said off the record, in a role, in jest, or it is somebody else's.
ASIDE = 0.5
#: A role-play opens or ends. It takes less if the turn calls it one.
FICTION, NAMED_FICTION = 0.5, 0.2
ASKS_TO_FORGET = 0.5
HEDGED = 0.5

#: A statement is compared with this many of the nearest memories.
NEIGHBOURS = 5
#: More in chat, where a change often shares no word with the memory, and nobody waits for it.
NEIGHBOURS_IN_CHAT = 10
REPEATS = 0.5
MAY_REPLACE = 0.6
SURELY_REPLACES = 0.93
#: The same, where the words themselves say that something has changed.
ANNOUNCED_REPLACES = 0.85
#: The same, for the whole turn that a statement is from, and for the mean of the two readings.
TURN_REPLACES, TWICE_REPLACES = 0.95, 0.85
#: The chance from which the local reader does not object to a language model's judgement.
SECONDS_MODEL = 0.05
MAY_FORGET = 0.3
SURELY_FORGETS = 0.7
