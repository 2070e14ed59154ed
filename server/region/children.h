/* Children: agents whose viewers look into this region while their avatars are in another. For the
 * region's thread.
 *
 * They are in `region->children`, not `region->agents`, so notices, limits, counts and the map pass
 * them by. agents_arrive() makes a child a root agent, and agents_become_child() does the reverse.
 *
 * The avatar's region keeps a child alive, and closes it once the viewer is known to be elsewhere
 * (outlooks.h). One that nobody keeps alive expires. */
#pragma once

#include "region/admission.h"
#include "region/border_news.h"
#include "region/state.h"

struct child {
    lludp_uuid root_region_id;
    lludp_time_ms held_until_ms, expires_ms;
    lludp_vec3 position; /* of its avatar, once `is_placed` */
    bool is_placed;
    uint32_t bytes_per_s;
    uint32_t standing_digest;  /* as its avatar's region last gave it */
    uint64_t bytes_sent;       /* as of the last round */
    uint32_t wish_bytes_per_s; /* as its avatar's region was last told; 0 if that is owed */
    lludp_time_ms wished_ms;   /* when it last needed that much */
};

/* The details of the request are the id of the avatar's region. */
extern const struct admission_rules CHILD_RULES;

/* Makes an agent that is in no list a child: a new one before the observer expects it. A traveller
 * waits as a child, too. False without memory. */
bool children_prepare(const struct region *region, struct agent *agent, lludp_uuid root_region_id);
/* Takes an agent that is no child. */
void children_release(struct agent *agent);

/* Its avatar is on the way here: until then it neither expires nor is closed by another region,
 * since DisableSimulator could log the viewer out. 0 ends that. */
void children_hold(struct agent *agent, lludp_time_ms until_ms);

/* What a child of this root agent is to be told. */
struct border_rights children_rights_of(const struct agent *agent);

void children_take_news(struct region *region, struct agent *agent, lludp_uuid sender_id,
                        const struct border_news *news);
/* Once a round. */
void children_review(struct region *region, struct agent *agent, struct border_outbox *outbox,
                     lludp_time_ms now);
/* Tells its avatar's region that it is leaving. */
void children_say_goodbye(const struct region *region, const struct agent *agent);
