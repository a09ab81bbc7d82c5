// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/configuration/EnvironmentFilter.h"

#include <QRegularExpression>

#include <algorithm>

namespace driftscope {
namespace {

bool isCredentialName(const QString &name)
{
    // "tokens", "tokenizer" and "eos_token_id" are hyperparameters.
    static const QRegularExpression pattern(
        QStringLiteral(R"(secret|passw|passphrase|credential|authorization|cookie|(^|[_.-])(pwd|auth|ak|sk)($|[_.-])|)"
                       R"((token|key|key[_-]id)$|(api|access)[_-]?(keys|tokens))"),
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression specialToken(
        QStringLiteral(R"((bos|eos|eod|pad|unk|sep|cls|mask|per|max|max[_-]new)[_-]token$)"));
    return name != u"PWD" && pattern.match(name).hasMatch() && !specialToken.match(name).hasMatch();
}

/// The names that a command line or a URL in @p text gives values to, as "NAME=value" or "--name value".
QStringList listAssignedNames(const QString &text)
{
    static const QRegularExpression assignment(QStringLiteral(R"(--([\w.-]++)|(?<![\w.-])([\w.-]++)=)"));
    QStringList names;
    for (const QRegularExpressionMatch &match : assignment.globalMatch(text))
        names.append(match.captured(match.lastCapturedIndex()));
    return names;
}

} // namespace

EnvironmentFilter::EnvironmentFilter(QJsonObject environment)
    : m_environment(std::move(environment))
{
    constexpr qsizetype minCredentialLength = 6;
    constexpr qsizetype maxCredentialCount = 1024;
    for (auto entry = m_environment.constBegin(); entry != m_environment.constEnd(); ++entry) {
        if (isCredentialName(entry.key()) && entry.value().toString().size() >= minCredentialLength
            && m_credentials.size() < maxCredentialCount)
            m_credentials.append(entry.value().toString());
    }
}

bool EnvironmentFilter::isAllowed(const QString &variable)
{
    // Whole names: a prefix such as "HCCL_" would admit addresses, and whatever a site chooses to call a secret.
    static const QStringList allowed
        = QStringLiteral(
              "HCCL_DETERMINISTIC HCCL_ALGO HCCL_INTRA_ROCE_ENABLE HCCL_INTRA_PCIE_ENABLE HCCL_OP_EXPANSION_MODE "
              "HCCL_BUFFSIZE "
              "LCCL_DETERMINISTIC NCCL_DETERMINISTIC NCCL_ALGO NCCL_PROTO NCCL_NVLS_ENABLE ASCEND_LAUNCH_BLOCKING "
              "CUDA_LAUNCH_BLOCKING ASCEND_RT_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES CUDA_DEVICE_MAX_CONNECTIONS "
              "CUBLAS_WORKSPACE_CONFIG NVIDIA_TF32_OVERRIDE TORCH_ALLOW_TF32_CUBLAS_OVERRIDE "
              "NVTE_ALLOW_NONDETERMINISTIC_ALGO "
              "NVTE_FLASH_ATTN NVTE_FUSED_ATTN FLASH_ATTENTION_DETERMINISTIC INF_NAN_MODE_ENABLE "
              "INF_NAN_MODE_FORCE_DISABLE "
              "CLOSE_MATMUL_K_SHIFT ATB_MATMUL_SHUFFLE_K_ENABLE ATB_LLM_LCOC_ENABLE TASK_QUEUE_ENABLE COMBINED_ENABLE "
              "MULTI_STREAM_MEMORY_REUSE PYTORCH_NO_NPU_MEMORY_CACHING PYTORCH_NO_CUDA_MEMORY_CACHING "
              "PYTORCH_NPU_ALLOC_CONF "
              "PYTORCH_CUDA_ALLOC_CONF MS_ASCEND_CHECK_OVERFLOW_MODE VLLM_BATCH_INVARIANT PYTHONHASHSEED "
              "OMP_NUM_THREADS "
              "MKL_NUM_THREADS WORLD_SIZE")
              .split(u' ');
    return allowed.contains(variable);
}

bool EnvironmentFilter::isConfidential(const QString &key, const QString &text) const
{
    // A launcher's configuration can repeat the environment under a prefix, as in "runtime_env.env_vars.NAME".
    static const QRegularExpression environmentKey(
        QStringLiteral(R"((^|\.)(env|envs|env_vars|environ|environment)(\.|$))"));
    static const QRegularExpression urlWithPassword(QStringLiteral(R"(://[^/\s@]{1,256}@)"));
    const QString lastName = key.section(u'.', -1);
    if (isAllowed(lastName))
        return false;
    const auto isConfidentialName = [&](const QString &name) {
        return !isAllowed(name) && (m_environment.contains(name) || isCredentialName(name));
    };
    return m_environment.contains(lastName) || std::ranges::any_of(listAssignedNames(text), isConfidentialName)
        || environmentKey.match(key).hasMatch() || isCredentialName(key) || urlWithPassword.match(text).hasMatch()
        || std::ranges::any_of(m_credentials, [&](const QString &credential) { return text.contains(credential); });
}

} // namespace driftscope
