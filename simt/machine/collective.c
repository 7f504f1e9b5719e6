/* Warp-wide instructions: gathers the lanes that one names, then shuffles, votes or reduces. */
#include "simt/machine/exec.h"
#include "simt/machine/unwritten.h"

static uint32_t members_of(const Warp *warp, const Instr *instr, uint32_t lane)
{
    return warp->reg[instr->e].lane[lane];
}

/* The live lanes that some lanes at `instr` wait for. */
static uint32_t awaited(const Warp *warp, const Instr *instr, uint32_t lanes)
{
    uint32_t members = 0;
    EACH_ACTIVE_LANE (l, lanes)
        members |= members_of(warp, instr, l);
    return members & warp->paths.live;
}

static void add_party(Meeting *meeting, const Instr *instr, uint32_t lanes)
{
    meeting->mask |= lanes;
    EACH_ACTIVE_LANE (l, lanes)
        meeting->instr[l] = instr;
}

static void meet(Machine *machine, Warp *warp, const Meeting *meeting)
{
#define AS_ROW(id, handler) [OP_##id] = handler,
    static MeetFn *const handlers[OP_COUNT] = { COLLECTIVE_OPS(AS_ROW) };
    handlers[meeting->instr[first_lane(meeting->mask)]->op](machine, warp, meeting);
}

static bool names_own_lanes(Machine *machine, const Warp *warp, const Instr *instr)
{
    EACH_ACTIVE_LANE (l, warp->paths.mask) {
        if (!(members_of(warp, instr, l) >> l & 1)) {
            g_autofree char *who = machine_describe_lane(machine, warp, l);
            machine_fault(
                machine, VERDICT_BARRIER_DIVERGENCE, instr->line,
                "The mask must have a bit for every lane that makes the call; 0xffffffff names the "
                "whole warp.",
                "%s is lane %u, but makes a warp-wide call whose mask, 0x%08x, leaves it out.", who,
                l, members_of(warp, instr, l));
            return false;
        }
    }
    return true;
}

void exec_collective(Machine *machine, Warp *warp, const Instr *instr)
{
    const uint32_t mask = warp->paths.mask;
    if (unwritten_use(machine, warp, instr, instr->e, mask, "is a lane mask") ||
        !names_own_lanes(machine, warp, instr))
        return;
    machine_charge(machine, lane_count(mask) / 4);
    if (awaited(warp, instr, mask) & ~mask) {
        warp->paths.pc--;
        paths_park(&warp->paths, PATH_AT_COLLECTIVE);
        return;
    }
    Meeting meeting = { 0 };
    add_party(&meeting, instr, mask);
    meet(machine, warp, &meeting);
}

/* Matrix instructions must be the very same one; the others need only be of one kind. */
static bool can_meet(const Instr *a, const Instr *b)
{
    return a == b ||
           (a->op == b->op && a->op < OP_LOAD_MATRIX && a->flags == b->flags && a->run == b->run);
}

/* Gathers the paths that `first` waits for, and those that they wait for. */
static bool gather(const Machine *machine, const Warp *warp, const Path *first, Meeting *meeting)
{
    uint32_t needed = first->mask;
    for (uint32_t before = 0; before != needed;) {
        before = needed;
        for (uint32_t i = 0; i < warp->paths.n_waiting; i++) {
            const Path *path = &warp->paths.waiting[i];
            const Instr *instr = &machine->instrs[path->pc];
            if (path->state == PATH_AT_COLLECTIVE && path->mask & needed &&
                can_meet(instr, &machine->instrs[first->pc])) {
                add_party(meeting, instr, path->mask);
                needed |= awaited(warp, instr, path->mask);
            }
        }
    }
    return meeting->mask == needed;
}

bool collective_complete(Machine *machine, Warp *warp)
{
    paths_merge(&warp->paths, PATH_AT_COLLECTIVE);
    for (uint32_t i = 0; i < warp->paths.n_waiting; i++) {
        Meeting meeting = { 0 };
        if (warp->paths.waiting[i].state == PATH_AT_COLLECTIVE &&
            gather(machine, warp, &warp->paths.waiting[i], &meeting)) {
            paths_resume(&warp->paths, meeting.mask);
            meet(machine, warp, &meeting);
            return true;
        }
    }
    return false;
}

void collective_report_stuck(Machine *machine, const Warp *warp)
{
    const Path *waiting = warp->paths.waiting;
    while (waiting->state != PATH_AT_COLLECTIVE)
        waiting++;
    const uint32_t missing =
        awaited(warp, &machine->instrs[waiting->pc], waiting->mask) & ~waiting->mask;
    const Path *other = warp->paths.waiting;
    while (!(other->mask & missing))
        other++;
    barrier_report_mismatch(machine, warp, waiting, warp, other);
}

void exec_warp_sync(Machine *machine, Warp *warp, const Meeting *meeting)
{
    for (uint32_t left = meeting->mask; left;) {
        const uint32_t lane = first_lane(left);
        const uint32_t group =
            (members_of(warp, meeting->instr[lane], lane) | 1U << lane) & meeting->mask;
        NOTIFY(machine, warp_sync, warp, group);
        left &= ~group;
    }
}

/* Each lane's operand `a`, taken before any result is written. */
typedef struct {
    uint32_t word[WARP_SIZE];
    uint8_t state[WARP_SIZE];
} Offers;

static Offers offers_of(Machine *machine, const Warp *warp, const Meeting *meeting)
{
    Offers offers = { 0 };
    EACH_ACTIVE_LANE (l, meeting->mask) {
        const Instr *instr = meeting->instr[l];
        offers.word[l] = warp->reg[instr->a].lane[l];
        offers.state[l] = warp->unset[instr->a] >> l & 1
                              ? unwritten_register_state(machine, warp, instr, instr->a, l)
                              : STATE_WRITTEN;
    }
    return offers;
}

static uint32_t partners_of(const Warp *warp, const Meeting *meeting, uint32_t lane)
{
    return members_of(warp, meeting->instr[lane], lane) & meeting->mask;
}

static uint8_t state_of_group(const Offers *offers, uint32_t lanes)
{
    EACH_ACTIVE_LANE (l, lanes)
        if (offers->state[l])
            return offers->state[l];
    return STATE_WRITTEN;
}

void exec_shuffle(Machine *machine, Warp *warp, const Meeting *meeting)
{
    const Offers offers = offers_of(machine, warp, meeting);
    EACH_ACTIVE_LANE (l, meeting->mask) {
        const Instr *instr = meeting->instr[l];
        const int32_t source =
            shuffle_source(instr->flags & MODE, (int32_t)l, warp->reg[instr->b].lane[l],
                           warp->reg[instr->c].lane[l]);
        const uint32_t from = source < 0 ? l : (uint32_t)source;
        uint8_t state = warp->unset[instr->b] >> l & 1
                            ? unwritten_register_state(machine, warp, instr, instr->b, l)
                            : offers.state[from];
        if (!(meeting->mask >> from & 1))
            state = unwritten_absent_lane_state(machine, warp, instr, l, from);
        warp_put_word(warp, instr->d, l, offers.word[from], state);
        warp_put(warp, instr->second, 1, l, source < 0 ? 0 : UINT32_MAX);
    }
}

void exec_vote(Machine *machine, Warp *warp, const Meeting *meeting)
{
    const Offers offers = offers_of(machine, warp, meeting);
    uint32_t ballot = 0;
    uint32_t unset = 0;
    EACH_ACTIVE_LANE (l, meeting->mask) {
        ballot |= (uint32_t)((offers.word[l] != 0) != ((meeting->instr[l]->flags & NEGATED) != 0))
                  << l;
        unset |= (uint32_t)(offers.state[l] != STATE_WRITTEN) << l;
    }
    EACH_ACTIVE_LANE (l, meeting->mask) {
        const uint32_t group = partners_of(warp, meeting, l);
        const uint32_t yes = ballot & group;
        const uint32_t results[] = {
            [VOTE_ALL] = -(uint32_t)(yes == group),
            [VOTE_ANY] = -(uint32_t)(yes != 0),
            [VOTE_UNIFORM] = -(uint32_t)(yes == group || yes == 0),
            [VOTE_BALLOT] = yes,
        };
        warp_put_word(warp, meeting->instr[l]->d, l, results[meeting->instr[l]->flags & MODE],
                      state_of_group(&offers, group & unset));
    }
}

void exec_match(Machine *machine, Warp *warp, const Meeting *meeting)
{
    const Offers offers = offers_of(machine, warp, meeting);
    uint32_t high[WARP_SIZE] = { 0 };
    EACH_ACTIVE_LANE (l, meeting->mask)
        high[l] = warp->reg[meeting->instr[l]->b].lane[l];
    EACH_ACTIVE_LANE (l, meeting->mask) {
        const Instr *instr = meeting->instr[l];
        const uint32_t group = partners_of(warp, meeting, l);
        uint32_t same = 0;
        EACH_ACTIVE_LANE (k, group)
            same |= (uint32_t)(offers.word[k] == offers.word[l] && high[k] == high[l]) << k;
        const uint8_t state = state_of_group(&offers, group);
        warp_put_word(warp, instr->d, l, instr->flags == VOTE_ANY || same == group ? same : 0,
                      state);
        warp_put_word(warp, instr->second, l, -(uint32_t)(same == group), state);
    }
}

void exec_reduce(Machine *machine, Warp *warp, const Meeting *meeting)
{
    const Offers offers = offers_of(machine, warp, meeting);
    for (uint32_t left = meeting->mask; left;) {
        const uint32_t lane = first_lane(left);
        const Instr *instr = meeting->instr[lane];
        const uint32_t group = (partners_of(warp, meeting, lane) & left) | 1U << lane;
        Lanes total = { { offers.word[lane] } };
        Lanes next = { { 0 } };
        EACH_ACTIVE_LANE (l, group & (group - 1)) {
            next.lane[0] = offers.word[l];
            instr->run(&total, &total, &next, &next, &next, instr->flags);
        }
        const uint8_t state = state_of_group(&offers, group);
        EACH_ACTIVE_LANE (l, group)
            warp_put_word(warp, meeting->instr[l]->d, l, total.lane[0], state);
        left &= ~group;
    }
}
