/* One call under /api/, and what its handler may use. Handlers run as jobs of the grid. */
#pragma once

#include <jansson.h>
#include <stdatomic.h>

#include "admin/admin.h"
#include "grid/accounts.h"
#include "grid/regions.h"
#include "grid/secret.h"
#include "http/server.h"
#include "login/reach.h"

enum { API_PAGE_ROWS = 50 };

struct admin {
    struct grid *grid;
    struct host *host;
    const char *grid_name;
    struct admin_settings settings;
    struct failures *failures; /* the viewers' login's, so that guesses there and here add up */
    struct transfers *transfers;
    atomic_uint waiting_calls[GRID_QUEUE_COUNT][2]; /* public ones, and those with a cookie */
};

struct api_call {
    struct admin *admin;
    const struct endpoint *endpoint;
    struct http_request *request; /* NULL once the handler has taken it, and with it the reply */
    uint32_t ip;
    bool is_secure;
    char base_url[SESSION_URL_SIZE];
    const char *cookie_name;
    struct secret token;  /* from that cookie, or empty */
    struct account actor; /* whose session it is */

    lludp_uuid id; /* these two are from the path */
    int64_t number;
    json_t *input;  /* the body's members, or else the query's arguments */
    uint8_t *bytes; /* the body of a PUT */
    size_t size;

    json_t *output; /* NULL for an empty object */
    bool is_output_spoilt;
    enum http_status refusal_status; /* 0 to have it follow from the error's kind */
};

typedef bool api_handler(struct db *db, struct api_call *call, struct error *error);

bool api_add_routes(struct admin *admin, struct http_server *http, struct error *error);

/* Reading `input`. What is absent reads as "", 0, false or the null id. */

/* It must be shorter than `size` bytes. */
bool api_text(const struct api_call *call, const char *name, size_t size, const char **text,
              struct error *error);
bool api_number(const struct api_call *call, const char *name, int64_t low, int64_t high,
                int64_t *number, struct error *error);
bool api_switch(const struct api_call *call, const char *name, bool *is_on, struct error *error);
bool api_id(const struct api_call *call, const char *name, lludp_uuid *id, struct error *error);

/* Writing `output`. Values are taken, and a NULL one spoils it. */

/* Replaces it. Returns true, so that it can end a handler. */
bool api_answer(struct api_call *call, json_t *output);
void api_set(struct api_call *call, const char *name, json_t *value);
/* These two add to a list that is in it. */
void api_append(struct api_call *call, const char *list, json_t *value);
void api_prepend(struct api_call *call, const char *list, json_t *value);

/* The null id is an empty text. */
json_t *json_of_id(lludp_uuid id);
json_t *json_of_name(const char *first, const char *last);

/* From any thread. Takes `value`, and answers 500 if it is NULL. */
void api_reply(struct http_request *request, enum http_status status, json_t *value);
void api_reply_refusal(struct http_request *request, enum http_status status, const char *text);

/* Within a transaction: enters the actor's deed in the audit log. `region` may be NULL. */
bool api_audit(struct db *db, const struct account *actor, const struct region_record *region,
               struct error *error, const char *format, ...) PRINTF_LIKE(5);
