/* One step of an upload by capability, on its way through the pools; and the kinds of upload. */
#pragma once

#include "grid/uploads.h"
#include "region/contents.h"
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
    struct contents_change change;
    lludp_llsd *reply;
    const struct upload_stage *stage; /* the next */
    void (*succeed)(struct upload_call *call);
};

/* One of the two functions is set. Either may add to the reply. */
struct upload_stage {
    enum grid_queue queue;
    bool (*on_queue)(struct db *db, struct upload_call *call, struct error *error);
    bool (*on_region)(struct region *region, struct upload_call *call, struct error *error);
};

enum { UPLOAD_MAX_STAGES = 4 };

/* Each list ends at its first empty stage. */
struct upload_kind {
    struct upload_stage plan[UPLOAD_MAX_STAGES + 1];  /* reads the first request into the ticket */
    struct upload_stage store[UPLOAD_MAX_STAGES + 1]; /* commits the second */
};

/* upload_kinds.c. The name must be that of an upload capability. */
void upload_kinds_start_ticket(struct upload_ticket *ticket, const char *capability);
