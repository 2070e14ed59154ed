/* What the frontend's files share. Each translates one subject: its `..._subscribe` installs the
 * handlers of what viewers send, and the rest answer the library or the region. */
#pragma once

#include <lludp/client.h>
#include <lludp/events.h>
#include <lludp/udp.h>

#include "region/avatars.h"
#include "region/state.h"
#include "region/wearing.h"
#include "viewer/figures.h"
#include "viewer/frontend.h"

#define PRODUCT_NAME "Skerry"

/* The context of every handler, host callback and observer callback. */
struct frontend {
    struct region *region;
    struct event_queues *events;
    lludp_region *lludp;
    struct pump *pump;
    struct inventory_fetches *inventory_fetches;
    struct group_rosters *group_rosters;
    lludp_region_statistics reported; /* as of the last SimStats */
    struct region_load load;          /* likewise */
    struct visit_totals totals;       /* datagrams count once their visit has ended */
    lludp_time_ms next_wind_ms;
    unsigned standing_loads;    /* under way */
    bool has_refused_transform; /* in the MultipleObjectUpdate that is being handled */
    /* What the prim that was described last points to. */
    lludp_animation described_animations[PRIM_MAX_ANIMATIONS];
    lludp_material_override described_overrides[PRIM_MAX_MATERIAL_OVERRIDES];
};

/* Joins an agent to its client. */
struct visit {
    struct agent *agent;
    lludp_client *client;
    struct controls controls;        /* they come in two messages */
    struct sit_request awaited_seat; /* that the viewer is walking to */
    lludp_time_ms expected_ms;
    lludp_uuid tracked_id; /* null for nobody */
    int32_t parcels_entered;
    struct transaction *transactions; /* of uploads by UDP */
    struct allowance terrain_refusals, message_allowance;
    struct allowance search_allowance;
    struct allowance payment_allowance;
    uint32_t appearance_serial;
    bool selects_part_of_parcel;
    bool has_loaded_outfit;
    bool stall_logged;
    bool has_settled;     /* an AgentUpdate has come since its avatar arrived */
    bool grab_refused;    /* since the mouse button was pressed */
    bool chat_refused;    /* its last line was */
    bool message_refused; /* likewise */
    bool is_collecting_mail, has_new_mail, wants_old_mail;
    bool is_standing_owed;
};

static inline struct visit *visit_of(const lludp_client *client)
{
    return lludp_client_user_data(client);
}

/* NULL for a client that has left. */
static inline struct agent *agent_of(const lludp_client *client)
{
    return client ? visit_of(client)->agent : NULL;
}

static inline lludp_client *client_of(const struct agent *agent)
{
    return ((const struct visit *)agent->viewer)->client;
}

/* `recipient` is NULL if the notice is for the region, or its recipient has left. */
typedef void notice_handler(struct frontend *frontend, struct agent *recipient,
                            const struct notice *notice);

/* abuse_reports.c */
void abuse_reports_subscribe(struct frontend *frontend);

/* appearance.c */
void appearance_subscribe(struct frontend *frontend);
void appearance_publish(struct agent *agent, void *context);

/* arrival.c */
void arrival_subscribe(struct frontend *frontend);
bool arrival_expect(struct agent *agent, void *context);
/* After agents_arrive(). False if that or this has failed, and the visit ends. */
bool arrival_show(struct frontend *frontend, struct agent *agent);
void arrival_seeded(struct agent *agent, uint32_t features);
void arrival_dismiss(struct agent *agent, const char *reason);
bool arrival_is_stalled(const struct visit *visit, lludp_time_ms now_ms);
void arrival_explain_stall(const struct frontend *frontend, const struct visit *visit,
                           char text[FIGURES_STALL_SIZE]);
void arrival_log_stalls(struct frontend *frontend);

/* attachments.c */
void attachments_subscribe(struct frontend *frontend);
/* Puts on what the Current Outfit folder links to. */
void attachments_restore(const struct frontend *frontend, lludp_client *client);
void attachments_tell_not_saved(struct agent *wearer, const struct object *attachment,
                                const struct error *error);
struct attachment_place attachments_place_of(uint8_t wire_point);

/* borders.c */
void borders_make_child(struct agent *agent, void *context);
struct viewing borders_viewing_of(const struct agent *agent);
void borders_set_viewing(struct agent *agent, const lludp_viewpoint *viewpoint,
                         uint32_t bytes_per_s);
/* EnableSimulator, then EstablishAgentCommunication. */
bool borders_open(struct agent *agent, const struct region_contact *contact, void *context);

/* chat.c */
void chat_subscribe(struct frontend *frontend);
void chat_deliver(struct agent *listener, lludp_uuid speaker_id, const char *speaker_name,
                  const struct chat_line *line);

/* chat_events.c */
notice_handler chat_events_take_line, chat_events_take_roster, chat_events_take_answer;
void chat_events_refuse_opening(const struct frontend *frontend, lludp_client *client,
                                lludp_uuid asked_id);

/* creation.c */
void creation_subscribe(struct frontend *frontend);

/* edits.c */
void edits_subscribe(struct frontend *frontend);

/* contents_edits.c, contents_listing.c */
void contents_edits_subscribe(struct frontend *frontend);
void contents_listing_subscribe(struct frontend *frontend);
void contents_listing_send(lludp_client *client, const struct prim *prim);

/* effects.c */
void effects_subscribe(struct frontend *frontend);
void effects_deliver(struct agent *viewer, const struct effect *const *effects, size_t count);
void effects_deliver_sound(struct agent *listener, const struct sound *sound, void *context);

/* entities.c */
void entities_subscribe(struct frontend *frontend);
bool entities_add_prims(struct frontend *frontend, struct error *error);
void entities_add_object(const struct object *object, void *context);
void entities_remove_object(const struct object *object, void *context);
void entities_change_prim(const struct prim *prim, unsigned what, void *context);
void entities_move_prim(const struct prim *root, const lludp_motion *motion, void *context);
lludp_status entities_add_avatar(struct frontend *frontend, struct agent *agent);
void entities_describe(void *handle, lludp_entity *entity, void *context);
uint32_t entities_flags(const lludp_client *client, void *handle, uint32_t flags, void *context);
void entities_resend_rights(struct agent *agent, const struct actor *before, void *context);
void entities_properties(const lludp_client *client, void *handle,
                         lludp_object_properties_object_data *properties, void *context);

/* estate_info.c and estate_methods.c; see estate.h */
void estate_info_subscribe(struct frontend *frontend);
void estate_info_publish_covenant(void *context);
bool estate_methods_subscribe(struct frontend *frontend, struct error *error);
void estate_deliver_announcement(const struct agent *speaker, const char *text, void *context);
notice_handler estate_take_announcement;
void estate_warn_of_restart(struct agent *agent, unsigned seconds, void *context);
void estate_tell_restart_cancelled(void *context);

/* exchanges.c */
void exchanges_subscribe(struct frontend *frontend);

/* inventory_creation.c, inventory_folder_edits.c, inventory_item_edits.c */
void inventory_creation_subscribe(struct frontend *frontend);
void inventory_folder_edits_subscribe(struct frontend *frontend);
void inventory_item_edits_subscribe(struct frontend *frontend);

/* inventory_fetches.c */
bool inventory_fetches_subscribe(struct frontend *frontend, struct error *error);
/* Once no job is left. Takes NULL. */
void inventory_fetches_destroy(struct inventory_fetches *fetches);

/* gifts.c */
notice_handler gifts_take_notice;

/* gods.c */
void gods_subscribe(struct frontend *frontend);
void gods_deliver_notice(struct agent *agent, const char *text);

/* grabbing.c */
void grabbing_subscribe(struct frontend *frontend);

/* home.c */
void home_subscribe(struct frontend *frontend);

/* instant_messages.c, which has a header of its own; mail.c; mutes.c */
void instant_messages_subscribe(struct frontend *frontend);
void mail_subscribe(struct frontend *frontend);
/* After a journey that has failed. */
void mail_resume(struct frontend *frontend, lludp_client *client);
void mutes_subscribe(struct frontend *frontend);
notice_handler instant_messages_take_notice, mail_take_notice;

/* journeys.c */
void journeys_observe(struct region_observer *observer);
uint32_t journeys_teleport_flags(const struct agent *agent, enum teleport_way way);

/* links.c */
void links_subscribe(struct frontend *frontend);

/* map.c */
void map_subscribe(struct frontend *frontend);
void map_send_region(const struct region *region, lludp_client *client);

/* map_people.c */
void map_people_subscribe(struct frontend *frontend);
void map_people_ask_for_dots(struct region *region, lludp_client *client, uint64_t handle,
                             uint32_t flags);
/* Ends the tracking of anyone who has withdrawn the right. */
void map_people_review_tracking(const struct frontend *frontend);
void map_people_give_dots(struct frontend *frontend, struct agent *recipient,
                          const struct notice *notice);
void map_people_show_dots(struct frontend *frontend, struct agent *recipient,
                          const struct notice *notice);
void map_people_give_place(struct frontend *frontend, struct agent *recipient,
                           const struct notice *notice);
void map_people_show_place(struct frontend *frontend, struct agent *recipient,
                           const struct notice *notice);

/* movement.c */
void movement_subscribe(struct frontend *frontend);
void movement_publish(struct agent *agent, unsigned changes, void *context);

/* parcel_access.c, parcel_edits.c, parcel_returns.c, parcel_settings.c, places.c */
void parcel_access_subscribe(struct frontend *frontend);
void parcel_edits_subscribe(struct frontend *frontend);
void parcel_returns_subscribe(struct frontend *frontend);
void parcel_settings_subscribe(struct frontend *frontend);
void places_subscribe(struct frontend *frontend);

/* notices.c */
void notices_handle(struct agent *recipient, const struct notice *notice, void *context);

/* parcels.c */
void parcels_subscribe(struct frontend *frontend);
void parcels_send_entered(const struct frontend *frontend, struct visit *visit);
void parcels_resend_overlay(struct agent *agent, const struct actor *before, void *context);
void parcels_send_to_occupants(const struct parcel *parcel, void *context);
/* As the parcel that About Land shows; the viewer then asks for its lists again. */
void parcels_send_selected(const struct frontend *frontend, lludp_client *client,
                           const struct parcel *parcel);
void parcels_send_border(struct agent *agent, const struct parcel *parcel, bool has_collided,
                         void *context);
void parcels_publish_overlay(void *context);
void parcels_overlay(const lludp_client *client, unsigned chunk, uint8_t cells[LLUDP_OVERLAY_CELLS],
                     void *context);

/* payments.c, purchases.c, group_accounts.c */
void payments_subscribe(struct frontend *frontend);
void purchases_subscribe(struct frontend *frontend);
void group_accounts_subscribe(struct frontend *frontend);
notice_handler payments_take_notice;
/* Counts a payment against the client's limit. */
bool payments_admit(lludp_client *client, struct error *error);

/* people.c */
void people_subscribe(struct frontend *frontend);

/* friends.c */
void friends_subscribe(struct frontend *frontend);
notice_handler friends_take_news, friends_take_presence;

/* posting_edits.c, postings.c, profiles.c */
void posting_edits_subscribe(struct frontend *frontend);
void postings_subscribe(struct frontend *frontend);
void profiles_subscribe(struct frontend *frontend);

/* region_info.c */
void region_info_subscribe(struct frontend *frontend);
void region_info_publish(struct frontend *frontend);
/* The same, and RegionInfo to everyone. */
void region_info_announce(void *context);
void region_info_send(const struct region *region, lludp_client *client);
uint64_t region_info_flags(const struct region *region);

/* rezzing.c */
void rezzing_subscribe(struct frontend *frontend);

/* search.c, land_search.c, events.c; see search.h */
void search_subscribe(struct frontend *frontend);
void land_search_subscribe(struct frontend *frontend);
void events_subscribe(struct frontend *frontend);

/* selection.c */
void selection_subscribe(struct frontend *frontend);
void selection_send_properties(struct agent *selector, const struct prim *prim);
void selection_send_physics(struct agent *selector, const struct prim *prim);

/* scripts.c */
void scripts_subscribe(struct frontend *frontend);

/* sitting.c */
void sitting_subscribe(struct frontend *frontend);

/* group_changes.c, group_notices.c, group_profiles.c, group_rosters.c */
void group_changes_subscribe(struct frontend *frontend);
void group_notices_subscribe(struct frontend *frontend);
notice_handler group_notices_show;
void group_profiles_subscribe(struct frontend *frontend);
bool group_rosters_subscribe(struct frontend *frontend, struct error *error);
/* Once no job is left. Takes NULL. */
void group_rosters_destroy(struct group_rosters *rosters);

/* standing.c */
void standing_subscribe(struct frontend *frontend);
notice_handler standing_notice, standing_group_notice;
void standing_reload(struct agent *agent, void *context);
void standing_load_owed(struct frontend *frontend);

/* statistics.c */
void statistics_send(struct frontend *frontend, const struct region_load *load);

/* teleport_offers.c */
void teleport_offers_subscribe(struct frontend *frontend);

/* teleports.c */
void teleports_subscribe(struct frontend *frontend);
void teleports_announce(struct agent *agent, enum teleport_way way);
void teleports_refuse(lludp_client *client, const struct error *error);

/* taking.c */
void taking_subscribe(struct frontend *frontend);
void taking_deliver_item(struct agent *owner, const struct inventory_item *item);

/* terrain.c, terrain_method.c */
void terrain_subscribe(struct frontend *frontend);
void terrain_provide(unsigned x, unsigned y, float heights[LLUDP_PATCH_SAMPLES], void *context);
void terrain_publish(uint32_t patch, void *context);
void terrain_blow_wind(struct frontend *frontend);
void terrain_method_call(lludp_client *client, const lludp_method_call *call, void *context);

/* terms.c */
void terms_subscribe(struct frontend *frontend);

/* unserved.c */
bool unserved_subscribe(struct frontend *frontend, struct error *error);

/* udp_downloads.c */
void udp_downloads_subscribe(struct frontend *frontend);

/* udp_uploads.c, which has a header of its own for what inventory needs */
void udp_uploads_subscribe(struct frontend *frontend);
void udp_uploads_expire(const struct frontend *frontend);
void udp_uploads_close(struct visit *visit);
