/* Profiles, notes and the user's own details. Firestorm's OpenSim build does all of this by UDP
 * when it is granted no AgentProfile capability. */
#include "grid/profiles.h"

#include <strings.h>
#include <time.h>

#include "grid/groups.h"
#include "viewer/alerts.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

enum { PROFILE_LISTED = 0x01, PROFILE_MATURE = 0x02, PROFILE_ONLINE = 0x10 };

static const char VISIBILITY_HIDDEN[] = "hidden", VISIBILITY_DEFAULT[] = "default";

struct profile_lookup {
    struct lookup lookup;
    lludp_uuid reader_id, subject_id;
    struct profile profile;
    struct affiliations groups;
};

static bool read_groups(struct db *db, void *context, struct error *error)
{
    struct profile_lookup *found = context;
    return profiles_read_groups(db, found->reader_id, found->subject_id, &found->groups, error);
}

static bool read_profile(struct db *db, void *context, struct error *error)
{
    struct profile_lookup *found = context;
    return profiles_read(db, found->reader_id, found->subject_id, &found->profile, error) &&
           read_groups(db, context, error);
}

static void send_groups(lludp_client *client, const struct lookup *lookup)
{
    const struct profile_lookup *found = (const struct profile_lookup *)lookup;
    lludp_avatar_groups_reply_group_data blocks[GROUPS_PER_PERSON];
    for (size_t i = 0; i < found->groups.count; i++) {
        const struct affiliation *group = &found->groups.groups[i];
        blocks[i] = (lludp_avatar_groups_reply_group_data){
            .group_powers = group->powers,
            .accept_notices = group->accepts_notices,
            .group_title = group->title,
            .group_id = group->group_id,
            .group_name = group->name,
            .group_insignia_id = group->insignia_id,
        };
    }
    const lludp_avatar_groups_reply reply = {found->reader_id, found->subject_id, blocks,
                                             found->groups.count, .list_in_profile = true};
    lludp_send_avatar_groups_reply(client, &reply);
}

static void send_properties(lludp_client *client, const struct profile_lookup *found)
{
    static const uint8_t RESIDENT[] = {0}, STRANGER[] = "No account on this grid";
    const struct profile *profile = &found->profile;
    const struct profile_properties *properties = &profile->properties;
    const time_t created = (time_t)profile->created_unix_s;
    struct tm date;
    char born_on[sizeof "12/31/2024"] = "";
    if (profile->has_account && gmtime_r(&created, &date) &&
        !strftime(born_on, sizeof born_on, "%m/%d/%Y", &date))
        *born_on = '\0';
    const lludp_avatar_properties_reply reply = {
        .agent_id = found->reader_id,
        .avatar_id = found->subject_id,
        .image_id = properties->image_id,
        .fl_image_id = properties->first_life_image_id,
        .about_text = properties->about,
        .fl_about_text = properties->first_life_about,
        .born_on = born_on,
        .profile_url = properties->url,
        .charter_member = profile->has_account ? (lludp_bytes){RESIDENT, sizeof RESIDENT}
                                               : (lludp_bytes){STRANGER, sizeof STRANGER},
        .flags = (properties->is_listed ? PROFILE_LISTED : 0U) |
                 (properties->is_mature ? PROFILE_MATURE : 0U) |
                 (profile->is_seen_online ? PROFILE_ONLINE : 0U),
    };
    lludp_send_avatar_properties_reply(client, &reply);
}

static void send_profile(lludp_client *client, const struct lookup *lookup)
{
    const struct profile_lookup *found = (const struct profile_lookup *)lookup;
    const struct profile_interests *interests = &found->profile.interests;
    const lludp_avatar_interests_reply reply = {
        .agent_id = found->reader_id,
        .avatar_id = found->subject_id,
        .want_to_mask = interests->wants_mask,
        .want_to_text = interests->wants,
        .skills_mask = interests->skills_mask,
        .skills_text = interests->skills,
        .languages_text = interests->languages,
    };
    send_properties(client, found);
    lludp_send_avatar_interests_reply(client, &reply);
    send_groups(client, lookup);
}

static void on_profile_request(lludp_client *client, const lludp_avatar_properties_request *request,
                               void *context)
{
    (void)context;
    const struct profile_lookup found = {.lookup = {.read = read_profile, .reply = send_profile},
                                         .reader_id = agent_of(client)->actor.id,
                                         .subject_id = request->avatar_id};
    requests_look_up(client, &found.lookup, sizeof found);
}

static void on_groups_request(lludp_client *client, const lludp_method_call *call, void *context)
{
    (void)context;
    struct profile_lookup found = {.lookup = {.read = read_groups, .reply = send_groups},
                                   .reader_id = agent_of(client)->actor.id};
    if (requests_read_id(call, 0, &found.subject_id))
        requests_look_up(client, &found.lookup, sizeof found);
}

struct profile_change {
    struct change change;
    lludp_uuid account_id;
    union {
        struct profile_properties properties;
        struct profile_interests interests;
        struct profile_note note;
        bool hides_online;
    };
};

static void start(const struct frontend *frontend, lludp_client *client,
                  struct profile_change *edit)
{
    edit->account_id = agent_of(client)->actor.id;
    requests_change(frontend->region, client, &edit->change, sizeof *edit);
}

static bool write_properties(struct db *db, void *context, struct error *error)
{
    const struct profile_change *edit = context;
    return profiles_set_properties(db, edit->account_id, &edit->properties, error);
}

static void on_properties(lludp_client *client, const lludp_avatar_properties_update *update,
                          void *context)
{
    struct profile_change edit = {
        .change = {.commit.write = write_properties, .action = "save your profile"},
        .properties = {.is_listed = update->allow_publish,
                       .is_mature = update->mature_publish,
                       .image_id = update->image_id,
                       .first_life_image_id = update->fl_image_id}};
    struct profile_properties *to = &edit.properties;
    if (requests_take_text(client, &edit.change, to->about, sizeof to->about, update->about_text) &&
        requests_take_text(client, &edit.change, to->first_life_about, sizeof to->first_life_about,
                           update->fl_about_text) &&
        requests_take_text(client, &edit.change, to->url, sizeof to->url, update->profile_url))
        start(context, client, &edit);
}

static bool write_interests(struct db *db, void *context, struct error *error)
{
    const struct profile_change *edit = context;
    return profiles_set_interests(db, edit->account_id, &edit->interests, error);
}

static void on_interests(lludp_client *client, const lludp_avatar_interests_update *update,
                         void *context)
{
    struct profile_change edit = {
        .change = {.commit.write = write_interests, .action = "save your interests"},
        .interests = {.wants_mask = update->want_to_mask, .skills_mask = update->skills_mask}};
    struct profile_interests *to = &edit.interests;
    if (requests_take_text(client, &edit.change, to->wants, sizeof to->wants,
                           update->want_to_text) &&
        requests_take_text(client, &edit.change, to->skills, sizeof to->skills,
                           update->skills_text) &&
        requests_take_text(client, &edit.change, to->languages, sizeof to->languages,
                           update->languages_text))
        start(context, client, &edit);
}

static bool write_note(struct db *db, void *context, struct error *error)
{
    return profiles_set_note(db, &((const struct profile_change *)context)->note, error);
}

static void on_note(lludp_client *client, const lludp_avatar_notes_update *update, void *context)
{
    struct profile_change edit = {
        .change = {.commit.write = write_note, .action = "save your note"},
        .note = {.author_id = agent_of(client)->actor.id, .subject_id = update->target_id}};
    if (requests_take_text(client, &edit.change, edit.note.text, sizeof edit.note.text,
                           update->notes))
        start(context, client, &edit);
}

struct note_lookup {
    struct lookup lookup;
    struct profile_note note;
};

static bool read_note(struct db *db, void *context, struct error *error)
{
    return profiles_read_note(db, &((struct note_lookup *)context)->note, error);
}

static void send_note(lludp_client *client, const struct lookup *lookup)
{
    const struct profile_note *note = &((const struct note_lookup *)lookup)->note;
    lludp_send_avatar_notes_reply(
        client, &(lludp_avatar_notes_reply){note->author_id, note->subject_id, note->text});
}

static void on_note_request(lludp_client *client, const lludp_method_call *call, void *context)
{
    (void)context;
    struct note_lookup found = {.lookup = {.read = read_note, .reply = send_note},
                                .note.author_id = agent_of(client)->actor.id};
    if (requests_read_id(call, 0, &found.note.subject_id))
        requests_look_up(client, &found.lookup, sizeof found);
}

struct info_lookup {
    struct lookup lookup;
    lludp_uuid account_id;
    struct user_info info;
};

static bool read_info(struct db *db, void *context, struct error *error)
{
    struct info_lookup *found = context;
    return profiles_read_user_info(db, found->account_id, &found->info, error);
}

static void send_info(lludp_client *client, const struct lookup *lookup)
{
    const struct info_lookup *found = (const struct info_lookup *)lookup;
    const lludp_user_info_reply reply = {
        .agent_id = found->account_id,
        .im_via_e_mail = false,
        .directory_visibility = found->info.hides_online ? VISIBILITY_HIDDEN : VISIBILITY_DEFAULT,
        .e_mail = found->info.email,
    };
    lludp_send_user_info_reply(client, &reply);
}

static void on_info_request(lludp_client *client, const lludp_user_info_request *request,
                            void *context)
{
    (void)request;
    (void)context;
    const struct info_lookup found = {.lookup = {.read = read_info, .reply = send_info},
                                      .account_id = agent_of(client)->actor.id};
    requests_look_up(client, &found.lookup, sizeof found);
}

static bool write_info(struct db *db, void *context, struct error *error)
{
    const struct profile_change *edit = context;
    return profiles_hide_online(db, edit->account_id, edit->hides_online, error);
}

static void on_info(lludp_client *client, const lludp_update_user_info *update, void *context)
{
    struct profile_change edit = {
        .change = {.commit.write = write_info, .action = "save your preferences"},
        .hides_online = strcasecmp(update->directory_visibility, VISIBILITY_HIDDEN) == 0};
    if (update->im_via_e_mail)
        alert_send(client, "This grid sends no e-mail. Messages that come while you are away wait "
                           "for your next login.");
    start(context, client, &edit);
}

void profiles_subscribe(struct frontend *frontend)
{
    lludp_on_avatar_properties_request(frontend->lludp, on_profile_request, frontend);
    lludp_on_avatar_properties_update(frontend->lludp, on_properties, frontend);
    lludp_on_avatar_interests_update(frontend->lludp, on_interests, frontend);
    lludp_on_avatar_notes_update(frontend->lludp, on_note, frontend);
    lludp_on_user_info_request(frontend->lludp, on_info_request, frontend);
    lludp_on_update_user_info(frontend->lludp, on_info, frontend);
    lludp_on_generic_method(frontend->lludp, "avatargroupsrequest", on_groups_request, frontend);
    lludp_on_generic_method(frontend->lludp, "avatarnotesrequest", on_note_request, frontend);
}
