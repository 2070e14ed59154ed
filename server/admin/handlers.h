/* The handlers of the table in dispatch.c, by file. */
#pragma once

#include "admin/api.h"

/* sessions.c */
api_handler sessions_begin, sessions_show, sessions_end, sessions_change_password;
/* In the HTTP handler: fills in what the request says of its session and its connection. */
void sessions_read_request(struct api_call *call);
bool sessions_is_csrf_token(const struct api_call *call, const char *text);
/* Fills in the actor, who is an admin. */
bool sessions_check(struct db *db, struct api_call *call, struct error *error);
/* The limit on guesses, for the call's address and that name. */
bool sessions_check_failures(struct api_call *call, const struct account_name *name,
                             struct error *error);

/* accounts.c */
api_handler accounts_show, accounts_add, accounts_sign_up, accounts_reset_password;
/* Of the input's member of that name. */
bool accounts_hash_new_password(const struct api_call *call, const char *name,
                                struct password_hash *hash, struct error *error);

/* invitations.c */
api_handler invitations_show, invitations_issue, invitations_delete;

/* people.c */
api_handler people_show, people_kick, people_ban, people_unban, people_broadcast;

/* world.c */
api_handler world_show_publicly, world_show;

/* figures.c */
api_handler figures_show;

/* records.c */
api_handler records_show_audit, records_show_reports, records_show_screenshot,
    records_delete_report;

/* archives.c */
api_handler archives_show, archives_order, archives_take_piece, archives_give_file,
    archives_dismiss;
