// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/json/StackFile.h"

#include "base/Parallel.h"
#include "importers/json/JsonMembers.h"

#include <algorithm>
#include <charconv>

namespace driftscope {
namespace {

bool isFrameworkFile(std::string_view file)
{
    constexpr std::array installed
        = {"torch/", "torch_npu/", "mindspore/", "mindtorch/", "msadapter/", "msprobe/",
           // These only wrap the calls of a model's own layers.
           "transformers/utils/", "transformers/modeling_layers.py", "transformers/integrations/hub_kernels.py",
           "peft/", "kernels/", "accelerate/hooks.py", "accelerate/utils/", "deepspeed/utils/",
           "deepspeed/runtime/engine.py", "deepspeed/runtime/activation_checkpointing/", "fairscale/nn/"};
    constexpr std::array inCheckout
        = {"/lib/python3",   "/torch/nn/",        "/torch/autograd/",   "/torch/utils/",
           "/torch/_",       "/mindspore/nn/",    "/mindspore/ops/",    "/mindspore/common/",
           "/msprobe/core/", "/msprobe/pytorch/", "/msprobe/mindspore/"};
    constexpr std::string_view packages = "-packages/";
    if (const std::size_t index = file.rfind(packages); index != std::string_view::npos) {
        file.remove_prefix(index + packages.size());
        return std::any_of(installed.begin(), installed.end(), [&](const char *top) { return file.starts_with(top); });
    }
    return file.starts_with("<frozen ")
        || std::any_of(inCheckout.begin(), inCheckout.end(), [&](const char *part) { return file.contains(part); });
}

/// "File <path>, line <n>, in <function>, \n <source>". Anything else is kept as text only.
Frame parseFrame(std::string_view text, StringPool &strings)
{
    Frame frame{.text = strings.intern(text)};
    const auto takeUpTo = [&](std::string_view separator) {
        const std::string_view taken = text.substr(0, text.find(separator));
        text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
        return taken;
    };
    if (!takeUpTo("File ").empty() || !text.contains(", line ")) {
        frame.isFramework = true;
        return frame;
    }
    const std::string_view file = takeUpTo(", line ");
    const std::string_view line = takeUpTo(", in ");
    std::from_chars(line.begin(), line.end(), frame.line);
    frame.file = strings.intern(file);
    frame.function = strings.intern(takeUpTo(","));
    frame.code = strings.intern(text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n"))));
    frame.isFramework = isFrameworkFile(file);
    return frame;
}

} // namespace

struct StackFile::Part : Entries
{
    void clear() { *this = {}; }

    /// Either "node": [frames] or "number": [[nodes], [frames]].
    void add(std::string_view key, JsonValue &value)
    {
        if (getFirstLetter(value) != '[')
            return;
        std::vector<StringId> stack;
        int lists = 0;
        forEachElement(value, [&](JsonValue &element) {
            if (getFirstLetter(element) != '[') {
                if (const std::string_view frame = getString(element); !frame.empty())
                    stack.push_back(frames.intern(frame));
                return;
            }
            forEachElement(element, [&](JsonValue &text) {
                if (lists == 0)
                    addName(getString(text));
                else
                    stack.push_back(frames.intern(getString(text)));
            });
            ++lists;
        });
        if (lists == 0) {
            addName(key);
            hasOldLayout = true;
        }
        stacks.push_back(std::move(stack));
    }

    void addName(std::string_view name)
    {
        names.append(name);
        stackOfName.push_back(stacks.size());
    }
};

void StackFile::read(const std::string &path, Diagnostics &diagnostics, const TaskContext &task)
{
    parseChunks<Part>(JsonChunker(FileBytes(path), {}, task), Severity::Warning, diagnostics, task,
                      [&](Part &part) { m_parts.push_back(std::move(part)); });
}

bool StackFile::hasOldLayout() const
{
    return !m_parts.empty() && m_parts.front().hasOldLayout;
}

Table<StringId, StackId> StackFile::addTo(Dump &dump, const TaskContext &task) const
{
    Table<StringId, StackId> stackByName(dump.strings.size());
    std::vector<Table<StringId, StringId>> names(m_parts.size());
    parallelFor(m_parts.size(), [&](std::size_t index) { names[index] = dump.strings.findAll(m_parts[index].names); });

    StringPool knownFrames;
    StringPool knownStacks;
    for (std::size_t partIndex = 0; partIndex < m_parts.size(); ++partIndex) {
        task.throwIfCancelled();
        const Entries &part = m_parts[partIndex];
        Table<StringId, FrameId> frames;
        for (std::size_t index = 0; index < part.frames.size(); ++index) {
            const std::string_view text = part.frames[StringId(index)];
            frames.add(FrameId(knownFrames.intern(text).index()));
            if (frames.back().index() == dump.frames.size())
                dump.frames.add(parseFrame(text, dump.strings));
        }
        std::vector<StackId> stacks;
        std::vector<FrameId> stack;
        for (const std::vector<StringId> &texts : part.stacks) {
            stack.clear();
            for (const StringId text : texts)
                stack.push_back(frames[text]);
            const std::string_view key(reinterpret_cast<const char *>(stack.data()), stack.size() * sizeof(FrameId));
            stacks.push_back(stack.empty() ? StackId() : StackId(knownStacks.intern(key).index()));
            if (stacks.back().index() == dump.stacks.size())
                dump.stacks.add(stack);
        }
        for (std::size_t index = 0; index < part.names.size(); ++index) {
            if (const StringId name = names[partIndex][StringId(index)])
                stackByName[name] = stacks[part.stackOfName[index]];
        }
    }
    return stackByName;
}

} // namespace driftscope
