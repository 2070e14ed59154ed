/* How a session gets into a region, on this server or another: one question through the post.
 *
 * The region that is asked reads for itself what the database knows of the person, checks that
 * theirs is still the account's session, and applies the rules of the purpose. Asking again for a
 * session that is already there keeps its agent, circuit and seed. An agent whose viewer never
 * comes leaves by itself. */
#pragma once

#include "grid/accounts.h"
#include "grid/post.h"
#include "grid/presence.h"

struct agent;
struct region;

enum { ADMISSION_TIMEOUT_MS = 10 * 1000, ADMISSION_REFUSAL_SIZE = 256 };

enum admission_purpose {
    ADMISSION_LOGIN,
    ADMISSION_CHILD,
    ADMISSION_TRAVELLER,
    ADMISSION_PURPOSE_COUNT,
};

enum region_start {
    REGION_START_DEFAULT, /* the region's own arrival point */
    REGION_START_AT,      /* home, the last place or an invitation */
    REGION_START_NAMED,   /* a place that the viewer named */
};

struct admission_request {
    enum admission_purpose purpose;
    struct session session; /* as the asker has it */
    enum region_start start;
    lludp_vec3 position, look_at; /* in the region that is asked; any values will do */
    lludp_bytes details;          /* borrowed; whatever else the purpose needs */
};

struct admission {
    bool is_granted;
    enum post_outcome outcome;
    char refusal[ADMISSION_REFUSAL_SIZE]; /* a sentence for the user, if it is not granted */

    bool was_there; /* the session already had an agent in that region */
    lludp_uuid region_id;
    uint32_t x_m, y_m, size_m;
    uint8_t maturity;          /* an enum maturity */
    lludp_address sim_address; /* these two as that viewer can reach them */
    struct capability_url seed;
    lludp_vec3 position, look_at; /* the agent's start place */
};

/* The asking side, in admission_form.c. The question is for post_ask() or notices_ask(). */

struct post_question admission_question(const struct admission_request *request);
struct admission admission_read(enum post_outcome outcome, const lludp_llsd *answer);

/* The side that is asked, on the region's thread. */

/* Each purpose has these, in the table in admission.c. */
struct admission_rules {
    /* `agent` is fresh from the database and not among the region's. It changes nothing else: it
     * sets the agent's start place, or refuses with a sentence for the user. */
    bool (*check)(const struct region *region, struct agent *agent,
                  const struct admission_request *request, struct error *refusal);
    /* May be NULL. `agent` is now in the region. If the session was there, this is the agent that
     * it had, which unless it has an avatar has taken over the fresh one's person and start. */
    void (*accept)(struct region *region, struct agent *agent,
                   const struct admission_request *request, bool was_there);
};

void admission_take_question(struct region *region, struct agent *recipient,
                             const struct notice *question);

/* Refuses that session if its question is still being considered. */
void admission_forestall(struct region *region, lludp_uuid session_id);

/* The other halves of the forms. The request borrows from `body`. */
bool admission_read_request(const lludp_llsd *body, struct admission_request *request);
lludp_llsd *admission_answer(const struct admission *admission);
