// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/MatrixTransformFile.h"

#include "importers/mapping/YamlFile.h"
#include "importers/tensors/StoredTensor.h"

#include <filesystem>

namespace driftscope {
namespace {

class CalibrationReader
{
public:
    explicit CalibrationReader(const std::string &file)
        : m_file(file)
    {
    }

    PostProcessing read() &&
    {
        for (const YamlValue &document : readYamlFile(m_file)) {
            const YamlValue *mode = document.find("mode");
            readSection(document, mode ? mode->text : "right_matmul");
        }
        return std::move(m_settings);
    }

private:
    /// The newer file has a section for each mode; the older is one section that names its mode.
    void readSection(const YamlValue &section, std::string_view mode)
    {
        requireMap(section);
        if (!isMode(mode))
            throw makeErrorAtLine(m_file, section.line,
                                  TranslatableMessage::tr("Unknown mode \"%1\" in a matrix transform file.").arg(mode));
        for (const YamlValue &entry : section.items) {
            std::string_view key = entry.key;
            const bool namesSide = key.starts_with("left_") || key.starts_with("right_");
            const bool isLeft = (namesSide ? key : mode).starts_with("left_");
            if (namesSide)
                key.remove_prefix(key.find('_') + 1);
            if (isMode(entry.key))
                readSection(entry, entry.key);
            else if (key == "target_tensor_map" || key == "golden_tensor_map")
                readMatrices(entry, key.starts_with("target") ? m_settings.target : m_settings.bench, isLeft);
            else if (key != "mode")
                throw makeErrorAtLine(
                    m_file, entry.line,
                    TranslatableMessage::tr("Unknown key \"%1\" in a matrix transform file.").arg(entry.key));
        }
    }

    void readMatrices(const YamlValue &matrices, MatrixTransforms &calibrations, bool isLeft) const
    {
        requireMap(matrices);
        for (const YamlValue &matrix : matrices.items) {
            const std::string path = checkedMatrixPath(matrix);
            const bool isList = matrix.kind == YamlValue::Kind::List;
            for (const YamlValue &name : isList ? std::span(matrix.items) : std::span(&matrix, 1)) {
                if (name.kind != YamlValue::Kind::Scalar)
                    throw makeErrorAtLine(m_file, name.line,
                                          TranslatableMessage::tr("Expected a list of tensor file names."));
                MatrixTransform &calibration = calibrations[std::string(getMatrixTransformKey(name.text))];
                std::string &slot = isLeft ? calibration.left : calibration.right;
                if (!slot.empty() && slot != path)
                    throw makeErrorAtLine(
                        m_file, name.line,
                        TranslatableMessage::tr("%1 already has a matrix on this side.").arg(name.text));
                slot = path;
            }
        }
    }

    std::string checkedMatrixPath(const YamlValue &matrix) const
    {
        std::error_code ignored;
        const std::filesystem::path beside = std::filesystem::path(m_file).parent_path() / matrix.key;
        const bool isInWorkingDirectory
            = !std::filesystem::exists(beside, ignored) && std::filesystem::exists(matrix.key, ignored);
        std::string path
            = std::filesystem::absolute(isInWorkingDirectory ? std::filesystem::path(matrix.key) : beside, ignored);
        try {
            const StoredTensor tensor((FileBytes(path)));
            if (tensor.shape().dimensions.size() != 2)
                throw Error(path,
                            TranslatableMessage::tr("Expected a matrix with two axes, found shape %1.")
                                .arg(tensor.shape().text));
        } catch (const Error &error) {
            throw makeErrorAtLine(m_file, matrix.line,
                                  TranslatableMessage::tr("%1: %2").arg(path).arg(error.diagnostic().message));
        }
        return path;
    }

    static bool isMode(std::string_view word)
    {
        return word == "right_matmul" || word == "left_matmul" || word == "left_right_matmul";
    }

    void requireMap(const YamlValue &value) const
    {
        if (value.kind != YamlValue::Kind::Map && value.kind != YamlValue::Kind::Null)
            throw makeErrorAtLine(m_file, value.line,
                                  TranslatableMessage::tr("Expected entries of the form \"key: value\"."));
    }

    const std::string &m_file;
    PostProcessing m_settings;
};

} // namespace

PostProcessing readMatrixTransformFile(const std::string &file)
{
    return CalibrationReader(file).read();
}

} // namespace driftscope
