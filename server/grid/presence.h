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
    uint32_t region_size_m;
    lludp_address login_peer;        /* where the login came from */
    lludp_address sim_address;       /* where the viewer was told to send UDP */
    char base_url[SESSION_URL_SIZE]; /* this server as the viewer reaches it; no final slash */
    bool is_public;                  /* the viewer reaches servers by their public hosts */
    enum session_stage stage;
};

/* A capability is at this path, then the region's id, the session's secret and the capability's
 * name, with slashes between. */
#define SESSION_CAPABILITY_PATH "/cap/"
#define SESSION_SEED_CAPABILITY "Seed"

struct capability_url {
    char text[SESSION_URL_SIZE + 128];
};

struct capability_url session_capability_url(const struct session *session, const char *name);

/* Fills in the random ids and the circuit code, which are the same in every region. */
void session_draw_ids(struct session *session);

struct presence;

/* NULL without memory. `max_sessions` counts logins that have not arrived yet too. */
struct presence *presence_create(size_t max_sessions);
void presence_destroy(struct presence *presence);

/* Fills in the session's capability secret, and enters it. An earlier session of the same agent
 * ends. False if the table is full or memory is short. */
bool presence_begin(struct presence *presence, struct session *session);
/* Does nothing if the session has already ended or been replaced. */
void presence_end(struct presence *presence, lludp_uuid session_id);
/* Never moves a session back to an earlier stage. */
void presence_reach(struct presence *presence, lludp_uuid session_id, enum session_stage stage);

bool presence_find(struct presence *presence, lludp_uuid session_id, struct session *session);
bool presence_find_by_secret(struct presence *presence, lludp_uuid capability_secret,
                             struct session *session);

/* Called with the table locked, so that what a listener keeps for a session comes and goes at the
 * same instant as the session. It must not call back. */
struct presence_listener {
    bool (*begins)(const struct session *session, void *context); /* false refuses the session */
    void (*ends)(const struct session *session, void *context);
    void *context;
};

/* Sets the one listener, before any session begins, or removes it with NULL. */
void presence_listen(struct presence *presence, const struct presence_listener *listener);
