#include "base/channel.h"

#include "base/json.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Above the largest set of parameters, and below the kernel's default socket buffer. */
enum { MAX_MESSAGE = 192 << 10 };

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} descriptor_slot;

channel_result channel_send(int fd, json_t *message, const blob *attached) {
    AUTO_FREE char *text = json_text(message, false);
    descriptor_slot slot = {.space = {0}};
    struct msghdr packet = {.msg_iov = &(struct iovec){text, strlen(text)}, .msg_iovlen = 1};
    if (attached) {
        slot.header =
            (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        packet.msg_control = &slot;
        packet.msg_controllen = sizeof slot;
        memcpy(CMSG_DATA(&slot.header), &attached->fd, sizeof(int));
    }
    if (TEMP_FAILURE_RETRY(sendmsg(fd, &packet, MSG_NOSIGNAL)) >= 0) return CHANNEL_OK;
    return errno == EAGAIN ? CHANNEL_WAIT : CHANNEL_CLOSED;
}

channel_result channel_receive(int fd, json_t **message, blob **attached) {
    static char text[MAX_MESSAGE];
    descriptor_slot slot;
    /* Room for exactly one descriptor: the kernel closes any others. */
    struct msghdr packet = {.msg_iov = &(struct iovec){text, sizeof text},
                            .msg_iovlen = 1,
                            .msg_control = &slot,
                            .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t size = TEMP_FAILURE_RETRY(recvmsg(fd, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
    if (size < 0) return errno == EAGAIN ? CHANNEL_WAIT : CHANNEL_CLOSED;
    if (packet.msg_controllen >= CMSG_LEN(sizeof(int)) && slot.header.cmsg_type == SCM_RIGHTS) {
        int received;
        memcpy(&received, CMSG_DATA(&slot.header), sizeof received);
        *attached = blob_adopt(received);
    }
    *message = json_loadb(text, (size_t)size, 0, NULL);
    return json_is_object(*message) ? CHANNEL_OK : CHANNEL_CLOSED;
}
