/* Agents coming and going. For the region's thread. */
#pragma once

#include "region/state.h"

/* Takes an agent that region/admission.h has let in, unless there is no room for its session. An
 * earlier visit of the same person ends. */
bool agents_admit(struct region *region, struct agent *agent);
/* For one that was not admitted. Takes NULL. */
void agents_free(struct agent *agent);

/* NULL if that session is not here, not even as a child. */
struct agent *agents_find(const struct region *region, lludp_uuid session_id);
/* Never a child. */
struct agent *agents_find_by_id(const struct region *region, lludp_uuid agent_id);
/* Perhaps a child: for answering what that person asked of this region. */
struct agent *agents_find_viewer_of(const struct region *region, lludp_uuid agent_id);

/* Gives the agent its avatar, at the start place. False if the world cannot take one now. The
 * observer hears of the avatar from the next avatars_publish() on. A child stops being one, and
 * this region takes over the regions that the agent looks into. */
bool agents_arrive(struct region *region, struct agent *agent);

/* The avatar has arrived in that other region, whether next door or far away. Removes it and its
 * attachments from this one, with no note of a departure. The agent stays as a child, on the same
 * circuit, until the other region has no more use for it. */
void agents_become_child(struct region *region, struct agent *agent, lludp_uuid root_region_id);

/* Notes the avatar's last place, ends the session and frees the agent. */
void agents_leave(struct region *region, struct agent *agent);
