#include "timing/doubts.h"

/* The factor within which nine predictions in ten lie, on a card that was checked. For any other
 * card it is a guess. */
#define CALIBRATED_ERROR 1.2
#define UNCALIBRATED_ERROR 1.5

#define AS_ROW(id, factor, text) { factor, text },
static const struct {
    double factor;
    const char *text;
} doubts[] = { DOUBTS(AS_ROW) };

static bool blocks_differ(const LaunchSample *sample)
{
    double variance = 0;
    for (uint32_t i = 0; i < sample->n_spread; i++) {
        const double off = block_work(sample_trace(sample, i)) / sample->mean_work - 1;
        variance += off * off / sample->n_spread;
    }
    return sample->n_spread < sample->n_blocks && variance / sample->n_spread > 0.1 * 0.1;
}

uint32_t doubts_of_launch(const LaunchStudy *study, const TimingStep *step, bool is_guessed)
{
    const LaunchSample *sample = study->sample;
    const double dram = step->busy[TIMING_DRAM];
    const bool is_near =
        (study->traffic->if_smaller > 1.5 && dram * study->traffic->if_smaller > 0.7) ||
        (study->traffic->if_larger < 0.7 && dram > 0.4);
    const bool holds[DOUBT_COUNT] = {
        [DOUBT_CAPACITY] = is_near,
        [DOUBT_PARTIAL] = study->traffic->completing * dram > 0.1,
        [DOUBT_DATA] = sample->reads_data && !is_guessed,
        [DOUBT_GUESSED] = is_guessed,
        [DOUBT_WAITS] = sample->has_waited,
        [DOUBT_EXTENDED] = sample->is_extended,
        [DOUBT_UNEVEN] = blocks_differ(sample),
        [DOUBT_LOCAL] = step->limiter == TIMING_SPILLS,
    };
    uint32_t bits = 0;
    for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
        bits |= holds[doubt] ? 1U << doubt : 0;
    return bits;
}

/* A doubt widens the range of its own step, and is told if such steps are a tenth of the time. */
void doubts_set_range(Prediction *prediction, const uint32_t *by_step, double scale)
{
    double doubted[DOUBT_COUNT] = { 0 };
    for (guint i = 0; i < prediction->steps->len; i++) {
        const TimingStep *step = prediction_step(prediction, i);
        const double seconds = step->seconds * step->count * scale;
        double factor = 1;
        for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++) {
            if (by_step[i] >> doubt & 1) {
                doubted[doubt] += seconds;
                factor = MAX(factor, doubts[doubt].factor);
            }
        }
        factor *= prediction->calibrated ? CALIBRATED_ERROR : UNCALIBRATED_ERROR;
        prediction->low += seconds / factor;
        prediction->high += seconds * factor;
    }
    for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
        if (doubted[doubt] > prediction->seconds / 10)
            g_ptr_array_add(prediction->doubts, (gpointer)doubts[doubt].text);
    prediction->confident = prediction->doubts->len == 0;
}
