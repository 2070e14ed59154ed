/* A question becomes an application, which goes to the read pool for the person's particulars and
 * comes back to be decided. */
#include "region/admission.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "grid/visits.h"
#include "region/agents.h"
#include "region/children.h"
#include "region/entry.h"
#include "region/estate_copy.h"
#include "region/landing.h"
#include "region/standing.h"

static const char BUSY[] = "The region is busy or shutting down. Try again in a moment.";
static const char ENDED[] = "This account has just logged in from somewhere else.";

struct application {
    struct letter letter;
    struct region *region;
    LIST_ENTRY(application) among_applications;
    struct post_return asker;
    struct admission_request request;
    struct agent *agent;  /* until the region takes it */
    const char *obstacle; /* that the job met */
    bool is_forestalled;
    uint8_t details[];
};

static bool check_login(const struct region *region, struct agent *agent,
                        const struct admission_request *request, struct error *refusal)
{
    const char *reason = entry_reason_to_refuse(region, agent);
    if (!reason && !landing_is_possible(region, &agent->actor))
        reason = "All the land in this region is closed to you.";
    if (reason)
        return error_set_kind(refusal, ERROR_REFUSED, "%s", reason);
    struct account_place place = {.position = request->position, .look_at = request->look_at};
    if (request->start == REGION_START_DEFAULT)
        place = landing_default(region);
    landing_choose_any(region, &agent->actor,
                       request->start == REGION_START_AT ? LANDING_EXACT : LANDING_ROUTED, &place);
    agent->start_position = place.position;
    agent->start_look_at = body_level_direction(place.look_at);
    return true;
}

static const struct admission_rules LOGIN_RULES = {.check = check_login};

static const struct admission_rules *const RULES[ADMISSION_PURPOSE_COUNT] = {
    [ADMISSION_LOGIN] = &LOGIN_RULES,
    [ADMISSION_CHILD] = &CHILD_RULES,
    [ADMISSION_TRAVELLER] = &RECEPTIONS_RULES,
};

static void describe_person(struct agent *agent, const struct account *account,
                            const struct preferences *preferences)
{
    struct session *session = &agent->session;
    text_copy(session->first_name, sizeof session->first_name, account->name.first);
    text_copy(session->last_name, sizeof session->last_name, account->name.last);
    snprintf(agent->name, sizeof agent->name, "%s %s", session->first_name, session->last_name);
    agent->actor.id = account->id;
    standing_lend(&agent->standing, &agent->actor);
    agent->account_god_level = account->god_level;
    agent->home = account->home;
    agent->rating = (uint8_t)preferences->rating;
    agent->hover_height_m = preferences->hover_height_m;
}

static bool read_person(struct db *db, void *context, struct error *error)
{
    struct application *application = context;
    struct agent *agent = application->agent;
    const lludp_uuid id = agent->session.agent_id;
    struct whereabouts whereabouts;
    struct account account;
    struct affiliations affiliations;
    struct preferences preferences;
    if (!visits_find(db, id, &whereabouts, error) || !accounts_find(db, id, &account, error) ||
        !standing_load(db, id, &agent->standing, &affiliations, error) ||
        !appearances_load(db, id, &agent->appearance, error) ||
        !preferences_load(db, id, &preferences, error))
        return false;
    if (!lludp_uuid_equal(whereabouts.session_id, agent->session.session_id))
        application->obstacle = ENDED;
    describe_person(agent, &account, &preferences);
    return estate_copy_refresh(application->region, db, error);
}

static void load(struct db *db, void *context)
{
    struct application *application = context;
    struct region *region = application->region;
    struct error error;
    if (!db_snapshot(db, read_person, application, &error)) {
        log_failure(&error, "%s cannot admit anyone", region->identity.name);
        application->obstacle = "The region cannot reach its database. Try again in a moment.";
    }
    if (!lludp_uuid_equal(application->asker.server_id, post_server_id(grid_post(region->grid))) &&
        !grid_locate(region->grid, &application->agent->session))
        application->obstacle = BUSY;
    if (mailbox_post(&region->mailbox, &application->letter))
        return;
    application->obstacle = BUSY;
    mailbox_reply(&region->mailbox, &application->letter);
}

/* Notices for a person go only to their avatar, so what a child knows of them grows old. */
static void renew(struct region *region, struct agent *agent, struct agent *fresh)
{
    agent->account_god_level = fresh->account_god_level;
    agent->home = fresh->home;
    agent->rating = fresh->rating;
    agent->hover_height_m = fresh->hover_height_m;
    agent->appearance = fresh->appearance;
    agent->start_position = fresh->start_position;
    agent->start_look_at = fresh->start_look_at;
    standing_take_up(region, agent, &fresh->standing);
}

static struct admission granted(const struct region *region, const struct agent *agent,
                                bool was_there)
{
    const struct region_identity *identity = &region->identity;
    return (struct admission){
        .is_granted = true,
        .was_there = was_there,
        .region_id = identity->id,
        .x_m = identity->x_m,
        .y_m = identity->y_m,
        .size_m = identity->size_m,
        .maturity = (uint8_t)region->world->settings.maturity,
        .sim_address = agent->session.sim_address,
        .seed = session_capability_url(&agent->session, SESSION_SEED_CAPABILITY),
        .position = agent->start_position,
        .look_at = agent->start_look_at,
    };
}

static struct admission refused(const char *reason)
{
    struct admission admission = {0};
    text_copy(admission.refusal, sizeof admission.refusal, reason);
    return admission;
}

static struct admission decide(struct region *region, struct application *application)
{
    const struct admission_request *request = &application->request;
    const struct admission_rules *rules = RULES[request->purpose];
    struct agent *fresh = application->agent;
    if (application->obstacle || application->is_forestalled)
        return refused(application->is_forestalled ? ENDED : application->obstacle);
    estate_copy_set_standing(region, fresh);
    struct error refusal;
    if (!rules->check(region, fresh, request, &refusal))
        return refused(refusal.text);

    struct agent *agent = agents_find(region, request->session.session_id);
    const bool was_there = agent != NULL;
    if (!was_there) {
        if (!agents_admit(region, fresh))
            return refused(BUSY);
        agent = fresh;
        application->agent = NULL;
    } else if (!agent->has_arrived) {
        renew(region, agent, fresh);
    }
    if (rules->accept)
        rules->accept(region, agent, request, was_there);
    return granted(region, agent, was_there);
}

static void conclude(struct letter *letter)
{
    struct application *application = (struct application *)letter;
    struct region *region = application->region;
    LIST_REMOVE(application, among_applications);
    const struct admission admission = decide(region, application);
    post_answer(grid_post(region->grid), &application->asker, admission_answer(&admission));
    agents_free(application->agent);
    free(application);
}

static bool apply(struct region *region, const struct admission_request *request,
                  struct post_return asker)
{
    struct application *application = malloc(sizeof *application + request->details.size);
    struct agent *agent = calloc(1, sizeof *agent);
    if (application && agent) {
        *application = (struct application){.letter.deliver = conclude,
                                            .region = region,
                                            .asker = asker,
                                            .request = *request,
                                            .agent = agent};
        if (request->details.size > 0)
            memcpy(application->details, request->details.data, request->details.size);
        application->request.details.data = application->details;
        agent->session = request->session;
        agent->session.region_id = region->identity.id;
        agent->session.region_size_m = region->identity.size_m;
        agent->session.sim_address.port = region->identity.address.port;
        if (grid_submit(region->grid, GRID_READS, load, application)) {
            LIST_INSERT_HEAD(&region->applications, application, among_applications);
            return true;
        }
    }
    free(agent);
    free(application);
    return false;
}

void admission_take_question(struct region *region, struct agent *recipient,
                             const struct notice *question)
{
    (void)recipient;
    const struct post_return asker = post_return_of(question);
    struct admission_request request;
    if (admission_read_request(question->body, &request) && apply(region, &request, asker))
        return;
    const struct admission admission = refused(BUSY);
    post_answer(grid_post(region->grid), &asker, admission_answer(&admission));
}

void admission_forestall(struct region *region, lludp_uuid session_id)
{
    struct application *application;
    LIST_FOREACH(application, &region->applications, among_applications)
    {
        if (lludp_uuid_equal(application->request.session.session_id, session_id))
            application->is_forestalled = true;
    }
}
