"""Which versions would not be there but for some sources."""

from django.db.models import Exists, OuterRef, Q

from memories.models import Source, Version
from memories.rules.vocabulary import Origin

#: To pin a statement, reword it for approval or go back to it is not to make it independently.
HANDLING = Q(origin__in=[Origin.EDITED, Origin.REVERTED])
#: Nor, outside any conversation, is it to say that it is still true.
FOLLOWING_UP = (HANDLING | Q(origin=Origin.CONFIRMED)) & Q(session_id="")

_ANY = Q()


def resting_on(blamed: Q, ignoring: Q = FOLLOWING_UP, among: Q = _ANY) -> Q:
    """Versions with blamed sources and no other, and later ones that merely kept their words.

    `blamed` and `ignoring` choose sources. `among` narrows the first of those two kinds.
    """
    own = Source.objects.filter(version=OuterRef("id"))
    unsupported = ~Exists(own.exclude(blamed).exclude(ignoring))
    originals = Version.objects.filter(among, Exists(own.filter(blamed)), unsupported).filter(
        memory=OuterRef("memory"), number__lte=OuterRef("number"), content=OuterRef("content")
    )
    return Q(Exists(originals), unsupported)
