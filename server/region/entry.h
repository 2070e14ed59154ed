/* Who may be in a region: the estate's lists, the maturity rating and the agent limit. Gods and the
 * estate's managers pass all three. */
#pragma once

#include "region/state.h"

/* NULL if the agent, who is not in the region yet, may enter; otherwise a sentence for its user. */
const char *entry_reason_to_refuse(const struct region *region, const struct agent *agent);
/* The same for looking in, which a full region allows. */
const char *entry_reason_to_hide(const struct region *region, const struct agent *agent);

/* Ends the visits of those whom the estate now excludes. */
void entry_enforce_estate(struct region *region);
/* The same for one agent. False if its visit ends. */
bool entry_enforce_estate_on(struct region *region, struct agent *agent);

/* Ends the visits of those who have not chosen to see the region's rating. */
void entry_enforce_rating(struct region *region);
