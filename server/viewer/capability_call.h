/* What the handler of a capability works with. To add one, write its handler in the file of its
 * subject and give it a row in the table of capabilities.c. */
#pragma once

#include "grid/grid.h"
#include "region/region.h"
#include "viewer/capabilities.h"

/* The handler owes `request` one reply. */
struct capability_call {
    struct http_request *request;
    const char *name; /* of the capability */
    struct session session;
    const lludp_llsd *body; /* of the type that the row names, or NULL */
    struct region *region;  /* the session's */
};

/* Runs on the HTTP thread, so it must not block. */
typedef void capability_handler(const struct capabilities_config *config,
                                const struct capability_call *call);

/* Runs on one of the grid's pools. Of the request, only the functions that reply may be used. */
typedef void capability_job(struct db *db, const struct capability_call *call);

/* Submits a job that will reply. False, having answered "busy", if the queue is full or
 * `context` is NULL for lack of memory. */
bool capability_submit(struct grid *grid, enum grid_queue queue, struct http_request *request,
                       grid_job *job, void *context);

/* Likewise, an errand on the region's thread. */
bool capability_call_region(const struct capability_call *call, region_errand *errand,
                            void *context);

/* Viewers repeat a request that got a 5xx, so only what may yet succeed gets one. */
void capability_reply_error(struct http_request *request, const struct error *error);

/* features_capability.c */
capability_handler capability_simulator_features;

/* account_capabilities.c */
capability_handler capability_display_names;
capability_job capability_preferences;
struct account_name;
lludp_llsd *capability_describe_name(lludp_uuid id, const struct account_name *name);

/* search.c */
capability_handler capability_avatar_picker;

/* chat_sessions.c */
capability_job capability_chat_session;
/* group_capabilities.c */
capability_job capability_group_members, capability_group_bans;

/* cost_capabilities.c */
enum { COSTS_PER_REQUEST = 4096 };
capability_handler capability_object_cost, capability_selection_cost, capability_object_physics;

/* environment_capability.c */
capability_handler capability_environment;

/* estate_capabilities.c */
capability_handler capability_region_info, capability_estate_info, capability_estate_access;

/* abuse_reports.c */
capability_job capability_abuse_report;
bool abuse_reports_file(struct db *db, const struct session *session, const struct region *region,
                        const lludp_llsd *body, int64_t *number, struct error *error);

/* home.c */
capability_handler capability_home_location;

/* parcel_settings.c, places.c */
capability_handler capability_parcel_settings;
capability_job capability_remote_parcel;

/* asset_capability.c */
capability_handler capability_viewer_asset;

/* upload_capabilities.c. Each first step also has a row in upload_kinds.c. */
#define UPLOADER_CAPABILITY "Uploader"
capability_handler capability_plan_upload, capability_receive_upload;
capability_job capability_mesh_upload_flag;

/* inventory_capabilities.c */
capability_job capability_fetch_folders, capability_fetch_library_folders;
capability_job capability_fetch_items, capability_fetch_library_items;
capability_job capability_create_folder;
struct inventory_item;
lludp_llsd *capability_describe_item(const struct inventory_item *item);

/* contents_listing.c */
capability_handler capability_list_contents;

/* notecard_capability.c */
capability_handler capability_copy_from_notecard;

/* legacy_materials_capability.c */
enum { MATERIALS_PER_REQUEST = 50 }; /* what viewers assume */
capability_handler capability_legacy_materials;

/* pbr_capability.c */
capability_job capability_modify_materials;

/* media_capabilities.c */
capability_handler capability_media, capability_media_navigate;
