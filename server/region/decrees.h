/* Deeds of the estate's managers and of gods that reach beyond the region in which they stand. For
 * the region's thread.
 *
 * A decree is carried out here and then posted. Each region that it reaches judges the author's
 * authority against its own estate, and enters the deed in the audit log. */
#pragma once

#include "region/gods.h"
#include "region/stewardship.h"

enum decree_kind {
    DECREE_ANNOUNCEMENT, /* to everyone in the estate */
    DECREE_KICK,         /* of one person, wherever in the estate */
    DECREE_SWEEP,        /* of one person's objects, from the whole estate */
    DECREE_SANCTION,     /* a god's, on one person or on everyone, anywhere */
    DECREE_KIND_COUNT,
};

struct decree {
    enum decree_kind kind;
    lludp_uuid subject_id; /* these two as the kind needs them */
    const char *text;      /* the announcement, the reason, or the name of the objects' owner */
    bool stays_here;       /* it is for this region only */
    bool is_on_everyone;
    enum god_sanction sanction;
    bool only_scripted, only_on_others_land;
};

/* A refusal by another region reaches the author later, as an alert. */
bool decrees_issue(struct region *region, struct agent *author, const struct decree *decree,
                   struct error *error);

void decrees_take(struct region *region, struct agent *recipient, const struct notice *notice);
