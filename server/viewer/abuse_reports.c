/* Abuse reports, by UserReport and by its two capabilities. The one with a screenshot is an upload:
 * its first step files the report, so that it is kept even if the picture never comes. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "grid/reports.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/llsd_fields.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

static struct report report_from(const struct session *session, const struct region *region)
{
    const struct region_identity *identity = region_identity(region);
    return (struct report){.unix_s = clock_unix_s(),
                           .reporter_id = session->agent_id,
                           .region_id = identity->id,
                           .region_name = identity->name};
}

bool abuse_reports_file(struct db *db, const struct session *session, const struct region *region,
                        const lludp_llsd *body, int64_t *number, struct error *error)
{
    struct report report = report_from(session, region);
    llsd_read_vector(lludp_llsd_get(body, "position"), &report.position);
    report.abuser_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "abuser-id"));
    report.object_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "object-id"));
    report.category = (uint8_t)lludp_llsd_as_integer(lludp_llsd_get(body, "category"));
    report.summary = lludp_llsd_as_string(lludp_llsd_get(body, "summary"));
    report.details = lludp_llsd_as_string(lludp_llsd_get(body, "details"));
    report.viewer = lludp_llsd_as_string(lludp_llsd_get(body, "version-string"));
    const bool is_filed = reports_file(db, &report, error);
    *number = report.number;
    return is_filed;
}

void capability_abuse_report(struct db *db, const struct capability_call *call)
{
    int64_t number;
    struct error error;
    if (abuse_reports_file(db, &call->session, call->region, call->body, &number, &error))
        http_reply_llsd(call->request, lludp_llsd_map());
    else
        capability_reply_error(call->request, &error);
}

struct filing {
    struct commit commit;
    struct report report;
    char summary[REPORT_LINE_SIZE], viewer[REPORT_LINE_SIZE], details[REPORT_DETAILS_SIZE];
};

static bool write_filing(struct db *db, void *context, struct error *error)
{
    return reports_file(db, &((struct filing *)context)->report, error);
}

static void finish_filing(lludp_client *client, struct commit *commit)
{
    if (client && !commit->succeeded)
        alert_refusal(client, "file the report", &commit->error);
    free(commit);
}

static void on_report(lludp_client *client, const lludp_user_report *message, void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct filing *filing = malloc(sizeof *filing);
    if (!filing)
        return;
    filing->commit = (struct commit){.write = write_filing, .finish = finish_filing};
    text_copy(filing->summary, sizeof filing->summary, message->summary);
    text_copy(filing->viewer, sizeof filing->viewer, message->version_string);
    text_copy(filing->details, sizeof filing->details, message->details);
    struct report *report = &filing->report;
    *report = report_from(&agent_of(client)->session, region);
    report->position = message->position;
    report->abuser_id = message->abuser_id;
    report->object_id = message->object_id;
    report->category = message->category;
    report->summary = filing->summary;
    report->details = filing->details;
    report->viewer = filing->viewer;
    commit_start(region, client, &filing->commit);
}

void abuse_reports_subscribe(struct frontend *frontend)
{
    lludp_on_user_report(frontend->lludp, on_report, frontend);
}
