/* The table of capabilities, the seed that lists them, and the way from a URL to a handler. */
#include "viewer/capabilities.h"

#include "base/ids.h"
#include "base/log.h"
#include "region/environment.h"
#include "viewer/capability_call.h"
#include "viewer/upload_tickets.h"

#include <lludp/client.h>

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum {
    SMALL_BODY_BYTES = 32 << 10, /* the largest, a seed request, has 4 kB */
    LIST_BODY_BYTES = 256 << 10, /* about 1,800 item ids */
    MEDIA_BODY_BYTES = 64 << 10,
    OVERRIDES_BODY_BYTES = 1 << 20, /* 255 faces, each with every override */
    UPLOAD_BODY_BYTES = 24 << 20,
    WAITING_PER_SESSION = 128, /* a viewer opens a few dozen connections */
};

struct capabilities {
    pthread_mutex_t lock; /* held while a handler runs */
    void *configs;        /* a tree, by region */
    struct upload_tickets *upload_tickets;
};

struct capability {
    const char *name;
    unsigned methods;
    lludp_llsd_type body_type; /* undefined if it takes no body */
    size_t max_body_bytes;
    /* Either a handler, or a job and its queue. */
    capability_handler *handle;
    capability_job *job;
    enum grid_queue queue;
    /* The job sees every commit that was already waiting. Clients send a change by UDP and fetch
     * its result as soon as that is acknowledged. */
    bool follows_commits;
};

static capability_handler answer_seed, poll_events;

/* Viewers change their ways for each capability that is granted: add only what works. */
static const struct capability table[] = {
    {SESSION_SEED_CAPABILITY, HTTP_POST, LLUDP_LLSD_ARRAY, SMALL_BODY_BYTES, .handle = answer_seed},
    {"EventQueueGet", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES, .handle = poll_events},
    {"SimulatorFeatures", HTTP_GET, .handle = capability_simulator_features},
    {"ExtEnvironment", HTTP_GET | HTTP_PUT | HTTP_DELETE, LLUDP_LLSD_UNDEFINED,
     ENVIRONMENT_MAX_BYTES, .handle = capability_environment},
    {"GetDisplayNames", HTTP_GET, .handle = capability_display_names},
    {"AvatarPickerSearch", HTTP_GET, .handle = capability_avatar_picker},
    {"AgentPreferences", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES, .job = capability_preferences,
     .queue = GRID_COMMITS},
    {"UpdateAgentLanguage", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .job = capability_preferences, .queue = GRID_COMMITS},
    {"UpdateAgentInformation", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .job = capability_preferences, .queue = GRID_COMMITS},
    {"ChatSessionRequest", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .job = capability_chat_session, .queue = GRID_COMMITS},
    {"HomeLocation", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .handle = capability_home_location},
    {"DispatchRegionInfo", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .handle = capability_region_info},
    {"EstateChangeInfo", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .handle = capability_estate_info},
    {"EstateAccess", HTTP_GET, .handle = capability_estate_access},
    {"SendUserReport", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES, .job = capability_abuse_report,
     .queue = GRID_COMMITS},
    {"SendUserReportWithScreenshot", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"ParcelPropertiesUpdate", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_parcel_settings},
    {"RemoteParcelRequest", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .job = capability_remote_parcel, .queue = GRID_READS},
    {"GroupMemberData", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .job = capability_group_members, .queue = GRID_READS, .follows_commits = true},
    {"GroupAPIv1", HTTP_GET | HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .job = capability_group_bans, .queue = GRID_COMMITS},
    {"ViewerAsset", HTTP_GET, .handle = capability_viewer_asset},
    {"GetTexture", HTTP_GET, .handle = capability_viewer_asset},
    {"GetMesh", HTTP_GET, .handle = capability_viewer_asset},
    {"GetMesh2", HTTP_GET, .handle = capability_viewer_asset},
    {"UploadBakedTexture", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateNotecardAgentInventory", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateNotecardTaskInventory", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateGestureAgentInventory", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateGestureTaskInventory", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateSettingsAgentInventory", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateSettingsTaskInventory", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateMaterialAgentInventory", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateMaterialTaskInventory", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateScriptAgent", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"UpdateScriptTask", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_plan_upload},
    {"NewFileAgentInventory", HTTP_POST, .max_body_bytes = UPLOAD_BODY_BYTES,
     .handle = capability_plan_upload},
    {UPLOADER_CAPABILITY, HTTP_POST, .max_body_bytes = UPLOAD_BODY_BYTES,
     .handle = capability_receive_upload},
    {"MeshUploadFlag", HTTP_GET, .job = capability_mesh_upload_flag, .queue = GRID_READS},
    {"FetchInventoryDescendents2", HTTP_POST, LLUDP_LLSD_MAP, LIST_BODY_BYTES,
     .job = capability_fetch_folders, .queue = GRID_READS, .follows_commits = true},
    {"FetchLibDescendents2", HTTP_POST, LLUDP_LLSD_MAP, LIST_BODY_BYTES,
     .job = capability_fetch_library_folders, .queue = GRID_READS},
    {"FetchInventory2", HTTP_POST, LLUDP_LLSD_MAP, LIST_BODY_BYTES, .job = capability_fetch_items,
     .queue = GRID_READS, .follows_commits = true},
    {"FetchLib2", HTTP_POST, LLUDP_LLSD_MAP, LIST_BODY_BYTES, .job = capability_fetch_library_items,
     .queue = GRID_READS},
    {"CreateInventoryCategory", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .job = capability_create_folder, .queue = GRID_COMMITS},
    {"RequestTaskInventory", HTTP_GET, .handle = capability_list_contents},
    {"CopyInventoryFromNotecard", HTTP_POST, LLUDP_LLSD_MAP, SMALL_BODY_BYTES,
     .handle = capability_copy_from_notecard},
    {"RenderMaterials", HTTP_GET | HTTP_POST | HTTP_PUT, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_legacy_materials},
    {"ModifyMaterialParams", HTTP_POST, LLUDP_LLSD_ARRAY, OVERRIDES_BODY_BYTES,
     .job = capability_modify_materials, .queue = GRID_READS},
    {"GetObjectCost", HTTP_POST, LLUDP_LLSD_MAP, LIST_BODY_BYTES, .handle = capability_object_cost},
    {"ResourceCostSelected", HTTP_POST, LLUDP_LLSD_MAP, LIST_BODY_BYTES,
     .handle = capability_selection_cost},
    {"GetObjectPhysicsData", HTTP_POST, LLUDP_LLSD_MAP, LIST_BODY_BYTES,
     .handle = capability_object_physics},
    {"ObjectMedia", HTTP_POST, .max_body_bytes = MEDIA_BODY_BYTES, .handle = capability_media},
    {"ObjectMediaNavigate", HTTP_POST, .max_body_bytes = SMALL_BODY_BYTES,
     .handle = capability_media_navigate},
};

static const struct capability *capability_named(const char *name, size_t length)
{
    for (size_t i = 0; i < sizeof table / sizeof table[0]; i++) {
        if (strncmp(table[i].name, name, length) == 0 && table[i].name[length] == '\0')
            return &table[i];
    }
    return NULL;
}

/* Some names, such as ObjectAnimation, only tell what the viewer understands and get no URL. */
static void answer_seed(const struct capabilities_config *config,
                        const struct capability_call *call)
{
    lludp_llsd *granted = lludp_llsd_map();
    uint32_t features = LLUDP_VIEWER_SEEDED;
    for (size_t i = 0; i < lludp_llsd_count(call->body); i++) {
        const char *name = lludp_llsd_as_string(lludp_llsd_at(call->body, i));
        features |= lludp_viewer_feature_of(name, call->session.region_size_m);
        if (capability_named(name, strlen(name)))
            lludp_llsd_set(granted, name,
                           lludp_llsd_string(session_capability_url(&call->session, name).text));
    }
    presence_reach(config->presence, call->session.session_id, SESSION_SEED_ANSWERED);
    config->on_seed(&call->session, features, config->context);
    http_reply_llsd(call->request, granted);
}

static void poll_events(const struct capabilities_config *config,
                        const struct capability_call *call)
{
    event_queue_poll(config->events, call->session.session_id, call->request, call->body);
}

void capability_reply_error(struct http_request *request, const struct error *error)
{
    static const enum http_status statuses[] = {
        [ERROR_FAILED] = HTTP_INTERNAL_ERROR,
        [ERROR_NOT_FOUND] = HTTP_NOT_FOUND,
        [ERROR_REFUSED] = HTTP_BAD_REQUEST,
        [ERROR_BUSY] = HTTP_UNAVAILABLE,
    };
    bool is_private = error->kind == ERROR_FAILED;
    if (is_private)
        log_failure(error, "a capability request failed");
    const char *failure = error->is_disk_full || error->is_database_away
                              ? error_storage_cause(error)
                              : "the server failed; its log says why";
    http_reply_text(request, error->is_database_away ? HTTP_UNAVAILABLE : statuses[error->kind],
                    is_private ? failure : error->text);
}

bool capability_submit(struct grid *grid, enum grid_queue queue, struct http_request *request,
                       grid_job *job, void *context)
{
    if (context && grid_submit(grid, queue, job, context))
        return true;
    http_reply_text(request, HTTP_UNAVAILABLE, "the server is busy; try again");
    return false;
}

bool capability_call_region(const struct capability_call *call, region_errand *errand,
                            void *context)
{
    if (context && region_call(call->region, call->session.session_id, errand, context))
        return true;
    http_reply_text(call->request, HTTP_UNAVAILABLE, "the region is busy; try again");
    return false;
}

/* False, having replied, if the body is not what the capability takes. */
static bool parse_body(const struct capability *capability, struct http_request *request,
                       lludp_bytes text, lludp_llsd **body)
{
    if (capability->body_type == LLUDP_LLSD_UNDEFINED || http_request_method(request) == HTTP_GET)
        return true;
    lludp_status status = lludp_llsd_parse(LLUDP_LLSD_AS_XML, text, body);
    if (lludp_llsd_type_of(*body) == capability->body_type)
        return true;
    http_reply_text(request, status == LLUDP_NO_MEMORY ? HTTP_UNAVAILABLE : HTTP_BAD_REQUEST,
                    capability->body_type == LLUDP_LLSD_MAP
                        ? "the body must be an LLSD map, in XML"
                        : "the body must be an LLSD array, in XML");
    return false;
}

/* The body waits unparsed: it is smaller so, and the HTTP thread is spared the work. */
struct queued_call {
    struct grid *grid;
    const struct capability *capability;
    struct capability_call call;
    size_t text_size;
    uint8_t text[];
};

static void run_queued(struct db *db, void *context)
{
    struct queued_call *queued = context;
    lludp_llsd *body = NULL;
    lludp_bytes text = {queued->text, queued->text_size};
    if (parse_body(queued->capability, queued->call.request, text, &body)) {
        queued->call.body = body;
        queued->capability->job(db, &queued->call);
    }
    lludp_llsd_free(body);
    free(queued);
}

static void pass_on(struct db *db, void *context)
{
    (void)db;
    struct queued_call *queued = context;
    if (!capability_submit(queued->grid, queued->capability->queue, queued->call.request,
                           run_queued, queued))
        free(queued);
}

static void enqueue(struct grid *grid, const struct capability *capability,
                    const struct capability_call *call)
{
    lludp_bytes text = http_request_body(call->request);
    struct queued_call *queued = malloc(sizeof *queued + text.size);
    if (queued) {
        *queued = (struct queued_call){grid, capability, *call, text.size};
        if (text.size)
            memcpy(queued->text, text.data, text.size);
    }
    const bool follows = capability->follows_commits;
    if (!capability_submit(grid, follows ? GRID_COMMITS : capability->queue, call->request,
                           follows ? pass_on : run_queued, queued))
        free(queued);
}

/* Takes an id and a slash from the front of the path. */
static bool take_id(const char **path, lludp_uuid *id)
{
    const size_t length = strcspn(*path, "/");
    if (!lludp_uuid_parse(*path, length, id) || (*path)[length] != '/')
        return false;
    *path += length + 1;
    return true;
}

/* NULL unless the path names a capability of a live session. Viewers may add a final slash. The
 * event queue outlives its session for a moment, and `session` then stays empty. */
static const struct capability *resolve(const struct capabilities *capabilities,
                                        const struct http_request *request,
                                        const struct capabilities_config **found,
                                        struct session *session)
{
    const char *name = http_request_path(request) + strlen(SESSION_CAPABILITY_PATH);
    lludp_uuid region_id, secret;
    if (!take_id(&name, &region_id) || !take_id(&name, &secret))
        return NULL;
    struct capabilities_config **node = tfind(&region_id, &capabilities->configs, ids_compare);
    if (!node)
        return NULL;
    const struct capabilities_config *config = *found = *node;
    size_t length = strcspn(name, "/");
    const struct capability *capability = capability_named(name, length);
    if (!capability || (name[length] && name[length + 1]))
        return NULL;
    bool alive =
        presence_find_by_secret(config->presence, secret, session) ||
        (capability->handle == poll_events && event_queue_just_closed(config->events, secret));
    return alive ? capability : NULL;
}

/* A stranger may send only a small body, which is enough to get a 404 rather than a 413. */
static size_t body_limit(const struct http_request *request, void *context)
{
    struct capabilities *capabilities = context;
    const struct capabilities_config *config;
    struct session session;
    pthread_mutex_lock(&capabilities->lock);
    const struct capability *capability = resolve(capabilities, request, &config, &session);
    pthread_mutex_unlock(&capabilities->lock);
    return capability && capability->methods & http_request_method(request)
               ? capability->max_body_bytes
               : SMALL_BODY_BYTES;
}

/* So that one session can fill neither the pools' queues nor the connections. The secret is random,
 * so two sessions rarely share a count. */
static bool may_wait(const struct capability_call *call)
{
    uint16_t sender;
    memcpy(&sender, call->session.capability_secret.bytes, sizeof sender);
    return http_request_claim(call->request, sender, WAITING_PER_SESSION);
}

static void handle(struct http_request *request, void *context)
{
    struct capabilities *capabilities = context;
    const struct capabilities_config *config = NULL;
    struct capability_call call = {.request = request};
    pthread_mutex_lock(&capabilities->lock);
    const struct capability *capability = resolve(capabilities, request, &config, &call.session);
    call.region = capability ? config->region : NULL;
    call.name = capability ? capability->name : NULL;
    lludp_llsd *body = NULL;
    if (!capability) {
        http_reply_text(request, HTTP_NOT_FOUND, "no such capability, or its session has ended");
    } else if (!(capability->methods & http_request_method(request))) {
        http_reply_text(request, HTTP_METHOD_NOT_ALLOWED, "this capability takes another method");
    } else if (capability->handle != poll_events && !may_wait(&call)) {
        http_reply_text(request, HTTP_UNAVAILABLE,
                        "this session has too many requests waiting; try again");
    } else if (capability->job) {
        enqueue(config->grid, capability, &call);
    } else if (parse_body(capability, request, http_request_body(request), &body)) {
        call.body = body;
        capability->handle(config, &call);
    }
    pthread_mutex_unlock(&capabilities->lock);
    lludp_llsd_free(body);
}

struct capabilities *capabilities_create(struct http_server *http, struct error *error)
{
    struct capabilities *capabilities = malloc(sizeof *capabilities);
    struct upload_tickets *upload_tickets = capabilities ? upload_tickets_create() : NULL;
    if (!upload_tickets) {
        free(capabilities);
        error_no_memory(error);
        return NULL;
    }
    *capabilities = (struct capabilities){PTHREAD_MUTEX_INITIALIZER, NULL, upload_tickets};
    const struct http_route route = {
        .path = SESSION_CAPABILITY_PATH "*",
        .methods = HTTP_GET | HTTP_POST | HTTP_PUT | HTTP_DELETE,
        .body_limit = body_limit,
        .handle = handle,
        .context = capabilities,
    };
    if (http_server_add_route(http, &route, error))
        return capabilities;
    capabilities_destroy(capabilities);
    return NULL;
}

void capabilities_destroy(struct capabilities *capabilities)
{
    if (!capabilities)
        return;
    upload_tickets_destroy(capabilities->upload_tickets);
    pthread_mutex_destroy(&capabilities->lock);
    free(capabilities);
}

bool capabilities_add(struct capabilities *capabilities, struct capabilities_config *config,
                      struct error *error)
{
    config->upload_tickets = capabilities->upload_tickets;
    pthread_mutex_lock(&capabilities->lock);
    const bool is_added = tsearch(config, &capabilities->configs, ids_compare);
    pthread_mutex_unlock(&capabilities->lock);
    return is_added || error_no_memory(error);
}

void capabilities_remove(struct capabilities *capabilities,
                         const struct capabilities_config *config)
{
    pthread_mutex_lock(&capabilities->lock);
    tdelete(config, &capabilities->configs, ids_compare);
    pthread_mutex_unlock(&capabilities->lock);
}
