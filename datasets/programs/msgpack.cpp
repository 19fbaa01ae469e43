// msgpack-cxx: pack nested records, unpack them, convert them back and print them.
#define MSGPACK_NO_BOOST
#include <cstdio>
#include <map>
#include <msgpack.hpp>
#include <random>
#include <sstream>

struct order {
    uint64_t id;
    double price;
    std::string customer;
    std::vector<int> quantities;
    std::map<std::string, std::tuple<bool, float>> options;
    MSGPACK_DEFINE_MAP(id, price, customer, quantities, options);
};

static order make_order(std::mt19937 &random)
{
    order out{random(), random() / 977.0, "customer-" + std::to_string(random()), {}, {}};
    for (unsigned i = random() % 12; i; i--)
        out.quantities.push_back(int(random() >> random() % 32) - 40);
    for (unsigned i = random() % 5; i; i--)
        out.options["option" + std::to_string(i)] = {i % 2, i / 3.f};
    return out;
}

int main(int argc, char **argv)
{
    std::mt19937 random(argc > 1 ? std::atoi(argv[1]) : 1);
    size_t sum = 0;
    for (int round = 0; round < 12; round++) {
        std::vector<order> orders;
        for (int i = 0; i < 1500; i++)
            orders.push_back(make_order(random));
        msgpack::sbuffer buffer;
        msgpack::pack(buffer, orders);
        msgpack::object_handle first = msgpack::unpack(buffer.data(), buffer.size());
        msgpack::object_handle second = msgpack::clone(first.get());
        std::ostringstream text;
        text << second.get().via.array.ptr[round];
        sum += second.get().as<std::vector<order>>().back().id + (first.get() == second.get()) + text.str().size();
    }
    std::printf("%zu\n", sum);
}
