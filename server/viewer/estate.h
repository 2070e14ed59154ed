/* What the files of the estate's and the gods' tools share. */
#pragma once

#include "grid/estate_changes.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

/* One method of EstateOwnerMessage or GodlikeMessage, with at least the parameters that its row in
 * estate_methods.c asks for. */
struct method {
    struct frontend *frontend;
    struct region *region;
    lludp_client *client;
    struct agent *agent;
    const lludp_method_call *call;
    const char *const *parameters;
    const char *action; /* as in "Cannot ACTION" */
};

/* After a failure the user is shown the error. */
typedef bool method_handler(const struct method *method, struct error *error);

/* estate_parameters.c. Each takes the whole text, or refuses. */
bool parameter_flag(const char *text, bool *flag, struct error *error);
bool parameter_number(const char *text, float *number, struct error *error);
bool parameter_integer(const char *text, int64_t low, int64_t high, int64_t *integer,
                       struct error *error);
bool parameter_id(const char *text, lludp_uuid *id, struct error *error);
/* By its local id. */
const struct prim *parameter_prim(const char *text, const struct world *world, struct error *error);

struct words {
    const char *each[3];
    char storage[UINT8_MAX + 1];
};

/* Splits at spaces into exactly `count` words, at most three. */
bool parameter_words(const char *text, size_t count, struct words *words, struct error *error);

/* estate_info.c */
method_handler method_get_info, method_change_estate, method_change_covenant, method_change_lists;

/* A change to the estate on its way to the tables. It comes from calloc(). */
struct estate_edit {
    struct commit commit;
    struct estate_change change;
    const char *action;
    lludp_uuid invoice;
    unsigned lists_to_send;       /* ESTATE_LIST_BIT()s, afterwards */
    struct http_request *request; /* to answer, if any */
    /* If set: more to do in the transaction, with the edit as its context; and after the commit,
     * with NULL for a client that has left. */
    db_work *also_write;
    void (*also_apply)(lludp_client *client, const struct estate_edit *edit);

    struct frontend *frontend;
    struct actor actor;
    char actor_name[sizeof((struct agent *)NULL)->name];
    struct audit_entry signature; /* within the transaction */
    struct estate estate;
};

/* Takes the edit, of which the first members are set, and tells the user of a failure. */
void estate_edit_start(struct frontend *frontend, struct agent *agent, struct estate_edit *edit);

/* Region flags that nothing here can honour. An edit that has one of them is refused. */
enum {
    REGION_FLAG_RESET_HOME = 1 << 3,
    REGION_FLAG_DENY_ANONYMOUS = 1 << 23,
    REGION_FLAG_ALLOW_VOICE = 1 << 28,
    REGION_FLAG_DENY_AGE_UNVERIFIED = 1 << 30,
};
#define REGION_FLAG_DENY_BOTS (1U << 31)

/* estate_settings.c */
method_handler method_set_region_info, method_set_debug, method_set_terrain, method_set_textures,
    method_set_elevations, method_commit_textures, method_telehub;

/* Takes the protocol's SimAccess. */
bool estate_choose_maturity(float sim_access, struct settings *wanted, struct error *error);

/* estate_objects.c */
method_handler method_top_scripts, method_top_colliders, method_return_objects;
void estate_objects_subscribe(struct frontend *frontend);

/* gods.c */
method_handler method_object_info;

/* estate_capabilities.c. `failure` is NULL after a success. */
void estate_answer_request(struct http_request *request, const struct error *failure);
