#include "simt/checks/streams.h"

/* Lesser handles name the default streams. */
enum { FIRST_STREAM = 16 };

uint64_t streams_create(Streams *streams)
{
    return FIRST_STREAM + streams->n_created++;
}

void streams_join(Streams *streams)
{
    streams->n_launches = 0;
    streams->n_waits++;
}

bool streams_launch(Streams *streams, uint64_t stream, uint32_t time)
{
    const bool may_overlap = stream >= FIRST_STREAM && streams->n_created > 1;
    if (!may_overlap || streams->n_launches == STREAMS_REMEMBERED)
        streams->n_launches = 0;
    if (may_overlap)
        streams->launches[streams->n_launches++] = (StreamLaunch){ stream, time + 1 };
    return may_overlap;
}

bool streams_overlap(const Streams *streams, uint32_t time)
{
    for (uint32_t i = streams->n_launches; i-- > 0;)
        if (streams->launches[i].start_time <= time)
            return streams->launches[i].stream != streams->launches[streams->n_launches - 1].stream;
    return false;
}
