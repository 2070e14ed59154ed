/* Who is logged in: one session for each agent, from the login until the agent leaves.
 *
 * Every function is thread-safe, and sessions go in and out by copy. */
#pragma once

#include <lludp/types.h>

enum {
    SESSION_NAME_SIZE = 64,
    SESSION_URL_SIZE = 288,
};

/* In order. A stalled login is diagnosed by the last one that it reached. */
enum session_stage {
    SESSION_LOGGED_IN,
    SESSION_SEED_ANSWERED,
    SESSION_CIRCUIT_OPEN,
    SESSION_IN_WORLD,
};

struct session {
    lludp_uuid agent_id;
    lludp_uuid session_id;
    lludp_uuid secure_session_id;
    lludp_uuid capability_secret; /* the unguessable part of its capability URLs */
    uint32_t circuit_code;
    char first_name[SESSION_NAME_SIZE];
    char last_name[SESSION_NAME_SIZE];
    lludp_uuid region_id;
    lludp_address login_peer;        /* where the login came from */
    lludp_address sim_address;       /* where the viewer was told to send UDP */
    char base_url[SESSION_URL_SIZE]; /* this server as the viewer reaches it; no final slash */
    enum session_stage stage;
};

struct presence;

/* NULL without memory. `max_sessions` counts logins that have not arrived yet too. */
struct presence *presence_create(size_t max_sessions);
void presence_destroy(struct presence *presence);

/* Fills in the session's random ids and circuit code, and enters it. An earlier session of the same
 * agent ends. False if the table is full. */
bool presence_begin(struct presence *presence, struct session *session);
/* Does nothing if the session has already ended or been replaced. */
void presence_end(struct presence *presence, lludp_uuid session_id);
/* Never moves a session back to an earlier stage. */
void presence_reach(struct presence *presence, lludp_uuid session_id, enum session_stage stage);

bool presence_find(struct presence *presence, lludp_uuid session_id, struct session *session);
bool presence_find_by_secret(struct presence *presence, lludp_uuid capability_secret,
                             struct session *session);

/* Sets the one listener, or with NULL removes it and waits for calls in progress. It hears of each
 * session once, on the thread that ended it, when the session can no longer be found. It may look
 * up sessions, but not begin or end them. */
void presence_on_end(struct presence *presence,
                     void (*ended)(const struct session *session, void *context), void *context);
