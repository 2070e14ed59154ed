/* Each session is in three search trees, one for each id that it can be found by. */
#include "grid/presence.h"

#include "base/ids.h"
#include "base/random.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

enum index { BY_AGENT, BY_SESSION, BY_SECRET, INDEX_COUNT };

/* A tree holds pointers to the id itself, inside its session. */
static const size_t key_offsets[INDEX_COUNT] = {
    [BY_AGENT] = offsetof(struct session, agent_id),
    [BY_SESSION] = offsetof(struct session, session_id),
    [BY_SECRET] = offsetof(struct session, capability_secret),
};

struct presence {
    pthread_mutex_t lock;
    void *trees[INDEX_COUNT];
    size_t count, limit;
    struct presence_listener listener;
};

static struct session *session_at(void *node, enum index index)
{
    return node ? (struct session *)(*(char **)node - key_offsets[index]) : NULL;
}

static struct session *find(struct presence *presence, enum index index, lludp_uuid id)
{
    return session_at(tfind(&id, &presence->trees[index], ids_compare), index);
}

static void discard(struct presence *presence, struct session *session)
{
    for (enum index index = 0; index < INDEX_COUNT; index++)
        tdelete((char *)session + key_offsets[index], &presence->trees[index], ids_compare);
    presence->count--;
    free(session);
}

static void end(struct presence *presence, struct session *session)
{
    if (!session)
        return;
    if (presence->listener.ends)
        presence->listener.ends(session, presence->listener.context);
    discard(presence, session);
}

static bool enter(struct presence *presence, const struct session *original)
{
    struct session *session = presence->count < presence->limit ? malloc(sizeof *session) : NULL;
    if (!session)
        return false;
    *session = *original;
    presence->count++;
    bool entered = true;
    for (enum index index = 0; entered && index < INDEX_COUNT; index++)
        entered =
            tsearch((char *)session + key_offsets[index], &presence->trees[index], ids_compare);
    if (entered && presence->listener.begins)
        entered = presence->listener.begins(session, presence->listener.context);
    if (!entered)
        discard(presence, session);
    return entered;
}

struct presence *presence_create(size_t max_sessions)
{
    struct presence *presence = calloc(1, sizeof *presence);
    if (!presence)
        return NULL;
    pthread_mutex_init(&presence->lock, NULL);
    presence->limit = max_sessions;
    return presence;
}

void presence_destroy(struct presence *presence)
{
    if (!presence)
        return;
    while (presence->trees[BY_AGENT])
        end(presence, session_at(presence->trees[BY_AGENT], BY_AGENT));
    pthread_mutex_destroy(&presence->lock);
    free(presence);
}

void presence_listen(struct presence *presence, const struct presence_listener *listener)
{
    pthread_mutex_lock(&presence->lock);
    presence->listener = listener ? *listener : (struct presence_listener){0};
    pthread_mutex_unlock(&presence->lock);
}

void session_draw_ids(struct session *session)
{
    session->session_id = random_uuid();
    session->secure_session_id = random_uuid();
    session->circuit_code = 1 + random_below(INT32_MAX); /* XML-RPC's integers are signed */
}

bool presence_begin(struct presence *presence, struct session *session)
{
    session->capability_secret = random_uuid();
    session->stage = SESSION_LOGGED_IN;

    pthread_mutex_lock(&presence->lock);
    end(presence, find(presence, BY_AGENT, session->agent_id));
    bool entered = enter(presence, session);
    pthread_mutex_unlock(&presence->lock);
    return entered;
}

void presence_end(struct presence *presence, lludp_uuid session_id)
{
    pthread_mutex_lock(&presence->lock);
    end(presence, find(presence, BY_SESSION, session_id));
    pthread_mutex_unlock(&presence->lock);
}

void presence_reach(struct presence *presence, lludp_uuid session_id, enum session_stage stage)
{
    pthread_mutex_lock(&presence->lock);
    struct session *session = find(presence, BY_SESSION, session_id);
    if (session && session->stage < stage)
        session->stage = stage;
    pthread_mutex_unlock(&presence->lock);
}

static bool copy_out(struct presence *presence, enum index index, lludp_uuid id,
                     struct session *copy)
{
    pthread_mutex_lock(&presence->lock);
    const struct session *session = find(presence, index, id);
    if (session)
        *copy = *session;
    pthread_mutex_unlock(&presence->lock);
    return session != NULL;
}

bool presence_find(struct presence *presence, lludp_uuid session_id, struct session *session)
{
    return copy_out(presence, BY_SESSION, session_id, session);
}

bool presence_find_by_secret(struct presence *presence, lludp_uuid capability_secret,
                             struct session *session)
{
    return copy_out(presence, BY_SECRET, capability_secret, session);
}

struct capability_url session_capability_url(const struct session *session, const char *name)
{
    struct capability_url url;
    snprintf(url.text, sizeof url.text, "%s" SESSION_CAPABILITY_PATH "%s/%s/%s", session->base_url,
             lludp_uuid_format(session->region_id).text,
             lludp_uuid_format(session->capability_secret).text, name);
    return url;
}
