#include "base/queue.h"

bool queue_add_block(struct queue *queue, size_t size)
{
    size_t room = queue->pool->block_bytes - sizeof(struct queue_block);
    bool allowed = size <= room && queue->blocks < queue->blocks_max;
    struct queue_block *block = allowed ? pool_take(queue->pool) : NULL;
    if (!block)
        return false;
    atomic_init(&block->next, NULL);
    atomic_init(&block->used, 0);
    if (queue->last)
        queue->last->next = block;
    else
        queue->first = block;
    queue->last = block;
    queue->written = 0;
    queue->room = room;
    queue->blocks++;
    return true;
}

void queue_drain(struct queue *queue, queue_handler *handler, void *context)
{
    for (size_t left = queue->blocks; left > 0; left--) {
        struct queue_block *block = queue->first;
        struct queue_block *next = block->next;
        size_t used = block->used;
        if (used > queue->read)
            handler(block->bytes + queue->read, used - queue->read, context);
        queue->read = used;
        /* The last block stays the writer's. */
        if (left == 1)
            return;
        queue->first = next;
        queue->read = 0;
        pool_give(queue->pool, block);
        queue->blocks--;
    }
}

void queue_release(struct queue *queue)
{
    for (struct queue_block *block = queue->first, *next; block; block = next) {
        next = block->next;
        pool_give(queue->pool, block);
    }
    *queue = (struct queue){.pool = queue->pool, .blocks_max = queue->blocks_max};
}
