// Generates C++ for the named files of src/google/protobuf, and prints the size and a checksum of each result.
#include <google/protobuf/compiler/cpp/generator.h>
#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <cstdio>
#include <map>
#include <string>

namespace protobuf = google::protobuf;

struct Errors : protobuf::compiler::MultiFileErrorCollector {
    void AddError(const std::string &file, int line, int, const std::string &message) override
    {
        std::fprintf(stderr, "%s:%d: %s\n", file.c_str(), line + 1, message.c_str());
    }
};

struct Memory : protobuf::compiler::GeneratorContext {
    std::map<std::string, std::string> files;

    protobuf::io::ZeroCopyOutputStream *Open(const std::string &name) override
    {
        return new protobuf::io::StringOutputStream(&files[name]);
    }
};

int main(int argc, char **argv)
{
    protobuf::compiler::DiskSourceTree tree;
    tree.MapPath("", "src");
    Errors errors;
    protobuf::compiler::Importer importer(&tree, &errors);
    protobuf::compiler::cpp::CppGenerator generator;
    Memory memory;
    for (int i = 1; i < argc; i++) {
        const auto *file = importer.Import(std::string("google/protobuf/") + argv[i] + ".proto");
        std::string error;
        if (!file || !generator.Generate(file, "", &memory, &error)) {
            std::fprintf(stderr, "%s: %s\n", argv[i], error.c_str());
            return 1;
        }
    }
    for (const auto &file : memory.files)
        std::printf("%s %zu %zx\n", file.first.c_str(), file.second.size(), std::hash<std::string>()(file.second));
}
