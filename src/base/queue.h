/* Entries of any size on their way from one thread to another. Neither waits for the other, and
 * most entries cost the writer no lock. A zeroed queue with a pool and a limit is empty. */
#ifndef CUROOF_BASE_QUEUE_H
#define CUROOF_BASE_QUEUE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/pool.h"

struct queue_block {
    _Atomic(struct queue_block *) next; /* once it is set, `used` is final */
    atomic_size_t used;
    char bytes[];
};

struct queue {
    struct pool *pool;
    size_t blocks_max; /* 2 or more */
    atomic_size_t blocks;
    struct queue_block *last;  /* the writer's */
    size_t written;            /* to it: a copy of `used`, which spares the writer a cache miss */
    size_t room;               /* left in it */
    struct queue_block *first; /* the reader's, once there is a block */
    size_t read;
};

/* For queue_reserve. */
bool queue_add_block(struct queue *queue, size_t size);

/* Room for the next entry, of 1 byte or more; NULL if the queue is full or the entry is larger than
 * a block. Entries are aligned to 8 bytes if all their sizes are. */
static inline void *queue_reserve(struct queue *queue, size_t size)
{
    if (size > queue->room && !queue_add_block(queue, size))
        return NULL;
    return queue->last->bytes + queue->written;
}

/* Shows the reserved entry to the reader. */
static inline void queue_commit(struct queue *queue, size_t size)
{
    queue->room -= size;
    queue->written += size;
    atomic_store_explicit(&queue->last->used, queue->written, memory_order_release);
}

/* Gets one or more whole entries. */
typedef void queue_handler(const char *entries, size_t size, void *context);

/* Hands over all that was committed before the call, and ends however fast the writer is. */
void queue_drain(struct queue *queue, queue_handler *handler, void *context);
/* Once the writer is done. */
void queue_release(struct queue *queue);

#endif
