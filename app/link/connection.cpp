#include "app/link/connection.h"

#include <poll.h>

#include "engine/core/diagnostic.h"

namespace texelscope::link {

bool Connection::await(std::chrono::milliseconds limit) const {
  pollfd news{.fd = socket_, .events = POLLIN};
  return TEMP_FAILURE_RETRY(poll(&news, 1, static_cast<int>(limit.count()))) != 0;
}

bool Connection::has_more() const {
  char next = 0;
  return TEMP_FAILURE_RETRY(recv(socket_, &next, 1, MSG_PEEK)) > 0;
}

void Connection::read(void* to, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    iovec rest{static_cast<char*>(to) + done, bytes - done};
    // It has room for one descriptor, and the kernel closes any more.
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    msghdr packet{.msg_iov = &rest,
                  .msg_iovlen = 1,
                  .msg_control = control,
                  .msg_controllen = CMSG_LEN(sizeof(int))};
    const ssize_t count = TEMP_FAILURE_RETRY(recvmsg(socket_, &packet, MSG_CMSG_CLOEXEC));
    if (count <= 0) {
      throw Error(count < 0 && errno == EAGAIN ? "it does not answer" : "a message was cut off");
    }
    const cmsghdr* rights = CMSG_FIRSTHDR(&packet);
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof(int))) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(rights), sizeof number);
      descriptor_ = Descriptor(number);
    }
    done += count;
  }
}

void Connection::write(const void* from, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        ::send(socket_, static_cast<const char*>(from) + done, bytes - done, MSG_NOSIGNAL));
    if (count < 0) return;
    done += count;
  }
}

void Connection::reply(wire::Answer answer, std::string_view text) const {
  text = text.substr(0, wire::longest_reply);
  const wire::Reply reply{answer, static_cast<std::uint32_t>(text.size())};
  write(&reply, sizeof reply);
  write(text.data(), text.size());
}

}  // namespace texelscope::link
