/* One step of an upload by capability, on its way through the pools; and the kinds of upload. */
#pragma once

#include "grid/uploads.h"
#include "region/model_upload.h"
#include "viewer/capability_call.h"
#include "viewer/upload_tickets.h"

struct upload_call {
    const struct capabilities_config *config;
    struct http_request *request;
    struct session session;
    struct upload_ticket *ticket;
    uint8_t *body;
    struct upload upload; /* of the body, under a new id */
    lludp_llsd *document; /* the body, if it has been parsed */
    struct model_upload model;
    lludp_llsd *reply;
};

/* Each may add to the reply. */
typedef bool upload_step(struct db *db, struct upload_call *call, struct error *error);

struct upload_kind {
    const char *capability;
    enum asset_type type;
    upload_step *plan;    /* reads the first request into the ticket; may be NULL */
    upload_step *prepare; /* slow work on the second, away from the commits; may be NULL */
    upload_step *store;   /* commits it */
};

/* upload_kinds.c. The name must be that of an upload capability. */
const struct upload_kind *upload_kind_named(const char *capability);
