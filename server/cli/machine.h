/* What this machine says of its own addresses and ports. Nothing is sent anywhere. */
#pragma once

#include "base/address.h"

enum { MACHINE_MAX_ADDRESSES = 32, MACHINE_NAME_SIZE = 64 };

enum machine_firewall { FIREWALL_UNKNOWN, FIREWALL_UFW, FIREWALL_FIREWALLD };

struct machine {
    uint32_t addresses[MACHINE_MAX_ADDRESSES]; /* of the interfaces that are up, but loopback */
    size_t address_count;
    enum machine_firewall firewall;
    bool is_container;
    uint64_t max_receive_buffer_bytes; /* 0 if unknown */
};

struct machine machine_survey(void);

struct port_holder {
    int process_id;                  /* 0 if this user may not know */
    char program[MACHINE_NAME_SIZE]; /* safe to show */
    uint32_t ip;                     /* that it listens on */
};

/* For a port that is in use. */
struct port_holder machine_find_holder(uint16_t port, int type);
