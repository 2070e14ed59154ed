/* A god's powers. For the region's thread. An account that has a god level must ask for its powers
 * in each visit; until then it is anyone. What is done is entered in the audit log. */
#pragma once

#include "region/state.h"

/* Takes up the account's powers, or lays them down. */
bool gods_set_powers(struct region *region, struct agent *agent, bool in_use, struct error *error);

/* Whether the agent's powers are in use. It counts a deed, as stewardship_may_act() does. */
bool gods_may_act(struct agent *agent, struct error *error);

enum god_sanction { GOD_KICK, GOD_FREEZE, GOD_THAW, GOD_SANCTION_COUNT };

/* On one person, or on everyone if `target_id` is NULL; never on a god of the same level or higher.
 * They are shown `reason`, which may be empty. */
bool gods_sanction(struct region *region, struct agent *agent, enum god_sanction sanction,
                   const lludp_uuid *target_id, const char *reason, struct error *error);
