#include "region/decrees.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "grid/directory.h"
#include "grid/visits.h"
#include "region/agents.h"
#include "region/estate_copy.h"
#include "region/notices.h"

static bool announce(struct region *region, struct agent *author, const struct decree *decree,
                     struct error *error)
{
    return stewardship_announce(region, author, decree->text, error);
}

static bool kick(struct region *region, struct agent *author, const struct decree *decree,
                 struct error *error)
{
    return stewardship_kick(region, author, decree->subject_id, error);
}

static bool sweep(struct region *region, struct agent *author, const struct decree *decree,
                  struct error *error)
{
    const struct object_sweep sweep = {decree->subject_id, decree->text, decree->only_scripted,
                                       decree->only_on_others_land};
    size_t count;
    if (!stewardship_return(region, author, &sweep, &count, error))
        return false;
    if (count > 0 || author->viewer)
        notices_tell(region, author->actor.id, "Returning %zu %s of %s in %s.", count,
                     count == 1 ? "object" : "objects", decree->text, region->identity.name);
    return true;
}

static bool sanction(struct region *region, struct agent *author, const struct decree *decree,
                     struct error *error)
{
    return gods_sanction(region, author, decree->sanction,
                         decree->is_on_everyone ? NULL : &decree->subject_id, decree->text, error);
}

static const struct {
    bool (*carry_out)(struct region *region, struct agent *author, const struct decree *decree,
                      struct error *error);
    bool (*may_issue)(struct agent *author, struct error *error); /* for one on a person */
    const char *action;
} KINDS[DECREE_KIND_COUNT] = {
    [DECREE_ANNOUNCEMENT] = {announce, NULL, "send the message"},
    [DECREE_KICK] = {kick, stewardship_may_act, "kick them"},
    [DECREE_SWEEP] = {sweep, NULL, "return the objects"},
    [DECREE_SANCTION] = {sanction, gods_may_act, "kick or freeze them"},
};

static bool is_on_one_person(const struct decree *decree)
{
    return KINDS[decree->kind].may_issue && !decree->is_on_everyone;
}

static lludp_llsd *pack(const struct region *region, const struct agent *author,
                        const struct decree *decree)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "region_id", lludp_llsd_uuid(region->identity.id));
    lludp_llsd_set(body, "estate_id", lludp_llsd_integer((int32_t)region->estate.id));
    lludp_llsd_set(body, "author_id", lludp_llsd_uuid(author->actor.id));
    lludp_llsd_set(body, "author_name", lludp_llsd_string(author->name));
    lludp_llsd_set(body, "god_level", lludp_llsd_integer(author->actor.god_level));
    lludp_llsd_set(body, "kind", lludp_llsd_integer((int32_t)decree->kind));
    lludp_llsd_set(body, "subject_id", lludp_llsd_uuid(decree->subject_id));
    lludp_llsd_set(body, "text", lludp_llsd_string(decree->text ? decree->text : ""));
    lludp_llsd_set(body, "is_on_everyone", lludp_llsd_boolean(decree->is_on_everyone));
    lludp_llsd_set(body, "sanction", lludp_llsd_integer((int32_t)decree->sanction));
    lludp_llsd_set(body, "only_scripted", lludp_llsd_boolean(decree->only_scripted));
    lludp_llsd_set(body, "only_on_others_land", lludp_llsd_boolean(decree->only_on_others_land));
    return body;
}

static uint32_t number_at(const lludp_llsd *body, const char *key)
{
    return (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(body, key));
}

static lludp_uuid id_at(const lludp_llsd *body, const char *key)
{
    return lludp_llsd_as_uuid(lludp_llsd_get(body, key));
}

static struct decree unpack(const lludp_llsd *body)
{
    return (struct decree){
        .kind = (enum decree_kind)(number_at(body, "kind") % DECREE_KIND_COUNT),
        .subject_id = id_at(body, "subject_id"),
        .text = lludp_llsd_as_string(lludp_llsd_get(body, "text")),
        .is_on_everyone = lludp_llsd_as_boolean(lludp_llsd_get(body, "is_on_everyone")),
        .sanction = (enum god_sanction)(number_at(body, "sanction") % GOD_SANCTION_COUNT),
        .only_scripted = lludp_llsd_as_boolean(lludp_llsd_get(body, "only_scripted")),
        .only_on_others_land = lludp_llsd_as_boolean(lludp_llsd_get(body, "only_on_others_land")),
    };
}

static bool post_decree(struct db *db, void *body, struct error *error)
{
    const struct decree decree = unpack(body);
    const struct notice notice = {NOTICE_DECREE, decree.subject_id, body};
    if (!is_on_one_person(&decree))
        return post_to_all_regions(db, &notice, error);
    struct whereabouts whereabouts;
    struct directory_entry entry;
    if (!visits_find(db, decree.subject_id, &whereabouts, error) ||
        (whereabouts.is_online && !directory_find(db, whereabouts.region_id, &entry, error)))
        return false;
    if (decree.kind == DECREE_KICK &&
        (!whereabouts.is_online || entry.record.estate_id != number_at(body, "estate_id")))
        return error_set_kind(error, ERROR_REFUSED, "they are not in this estate");
    return whereabouts.is_online ? post_to_region(db, whereabouts.region_id, &notice, error)
                                 : error_set_kind(error, ERROR_REFUSED, "they are not online");
}

struct posting_job {
    struct letter letter;
    struct region *region;
    lludp_llsd *body;
    bool is_posted;
    struct error error;
};

static void commit(struct db *db, void *context)
{
    struct posting_job *job = context;
    job->is_posted = db_transaction(db, post_decree, job->body, &job->error);
    if (!job->is_posted && job->error.kind != ERROR_REFUSED)
        log_failure(&job->error, "a deed has not reached other regions");
    mailbox_reply(&job->region->mailbox, &job->letter);
}

static void finish(struct letter *letter)
{
    struct posting_job *job = (struct posting_job *)letter;
    const struct decree decree = unpack(job->body);
    if (!job->is_posted)
        notices_tell(job->region, id_at(job->body, "author_id"), "Cannot %s%s: %s.",
                     KINDS[decree.kind].action, is_on_one_person(&decree) ? "" : " elsewhere",
                     job->error.kind == ERROR_REFUSED ? job->error.text
                                                      : error_storage_cause(&job->error));
    lludp_llsd_free(job->body);
    free(job);
}

bool decrees_issue(struct region *region, struct agent *author, const struct decree *decree,
                   struct error *error)
{
    const bool is_personal = is_on_one_person(decree);
    if (decree->stays_here || (is_personal && agents_find_by_id(region, decree->subject_id)))
        return KINDS[decree->kind].carry_out(region, author, decree, error);
    if (!(is_personal ? KINDS[decree->kind].may_issue(author, error)
                      : KINDS[decree->kind].carry_out(region, author, decree, error)))
        return false;
    struct posting_job *job = malloc(sizeof *job);
    if (!job)
        return error_no_memory(error);
    *job = (struct posting_job){
        .letter.deliver = finish, .region = region, .body = pack(region, author, decree)};
    if (grid_submit(region->grid, GRID_COMMITS, commit, job))
        return true;
    lludp_llsd_free(job->body);
    free(job);
    return error_set_kind(error, ERROR_REFUSED, "the server is too busy to reach other regions");
}

static bool applies(const struct region *region, const lludp_llsd *body,
                    const struct decree *decree)
{
    if (is_on_one_person(decree))
        return true;
    return !lludp_uuid_equal(id_at(body, "region_id"), region->identity.id) &&
           (decree->kind == DECREE_SANCTION || number_at(body, "estate_id") == region->estate.id) &&
           (decree->kind == DECREE_SWEEP || region->agent_count > 0);
}

/* The author acts through a stand-in, which has a name and authority but no viewer or avatar. */
void decrees_take(struct region *region, struct agent *recipient, const struct notice *notice)
{
    (void)recipient;
    const lludp_llsd *body = notice->body;
    const struct decree decree = unpack(body);
    if (!applies(region, body, &decree))
        return;
    struct agent author = {.actor = {.id = id_at(body, "author_id"),
                                     .god_level = (uint8_t)number_at(body, "god_level")}};
    text_copy(author.name, sizeof author.name,
              lludp_llsd_as_string(lludp_llsd_get(body, "author_name")));
    estate_copy_set_standing(region, &author);
    struct error error;
    if (!KINDS[decree.kind].carry_out(region, &author, &decree, &error))
        notices_tell(region, author.actor.id, "Cannot %s in %s: %s.", KINDS[decree.kind].action,
                     region->identity.name, error.text);
}
