// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/ranks/TensorAcrossRun.h"

#include "views/ElidedLabel.h"
#include "views/JobTracker.h"
#include "views/Workspace.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QElapsedTimer>
#include <QLabel>
#include <QPushButton>

namespace driftscope {
namespace {

/// Whether reading the whole run again at each change of the selection goes unnoticed.
bool isQuickToRead(const ComparisonReport &result)
{
    return result.dumpPairs.size() <= 256 && result.coverage.targetNodes <= 100'000
        && result.coverage.measuredTensors <= 5'000;
}

struct SampleBatch
{
    std::vector<std::size_t> dumpPairs;
    std::vector<TensorSample> samples;
    std::size_t unreadableCount = 0;
};

} // namespace

TensorAcrossRun::TensorAcrossRun(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_job(new JobTracker(this))
    , m_title(new ElidedLabel(this))
    , m_quantity(new QComboBox(this))
    , m_axis(new QComboBox(this))
    , m_plot(new SamplePlot(this))
    , m_status(new QLabel(this))
    , m_button(new QPushButton(this))
{
    m_status->setTextFormat(Qt::PlainText);
    m_status->setWordWrap(true);
    m_status->setForegroundRole(QPalette::PlaceholderText);
    m_quantity->setAccessibleName(tr("Plotted quantity"));
    m_quantity->addItem(tr("Relative error"));
    m_quantity->addItem(tr("L2 norm"), static_cast<int>(Statistic::Norm));
    m_quantity->addItem(tr("Maximum"), static_cast<int>(Statistic::Max));
    m_quantity->addItem(tr("Minimum"), static_cast<int>(Statistic::Min));
    m_quantity->addItem(tr("Mean"), static_cast<int>(Statistic::Mean));
    m_axis->setAccessibleName(tr("Horizontal axis"));
    m_axis->addItems({tr("By step"), tr("By rank")});

    auto *choices = new QHBoxLayout;
    choices->addWidget(m_quantity);
    choices->addWidget(m_axis);
    choices->addStretch();
    auto *footer = new QHBoxLayout;
    footer->addWidget(m_status, 1);
    footer->addWidget(m_button);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(m_title);
    layout->addLayout(choices);
    layout->addWidget(m_plot, 1);
    layout->addLayout(footer);

    connect(m_quantity, &QComboBox::currentIndexChanged, this, &TensorAcrossRun::refresh);
    connect(m_axis, &QComboBox::currentIndexChanged, this, &TensorAcrossRun::refresh);
    connect(m_job, &JobTracker::runningChanged, this, &TensorAcrossRun::refresh);
    connect(m_button, &QPushButton::clicked, this, [this] { isBusy() ? m_job->cancel() : load(); });
    connect(&workspace, &Workspace::selectionChanged, this, &TensorAcrossRun::followSelection);
    connect(m_plot, &SamplePlot::dumpPairClicked, this, [this](std::size_t dumpPairIndex) {
        Q_EMIT m_workspace.dumpPairRequested(dumpPairIndex,
                                             m_address->isOnTarget ? toQString(m_address->node) : QString());
    });
    refresh();
}

void TensorAcrossRun::setLoader(DumpPairLoader loader)
{
    m_loader = std::move(loader);
    forget();
    followSelection();
}

void TensorAcrossRun::setGrid(std::shared_ptr<const RunGrid> grid)
{
    m_samples.clear();
    m_openDumpPairIndex.reset();
    const auto previous = std::exchange(m_grid, std::move(grid));
    forget();
    if (m_grid && (!previous || previous->steps != m_grid->steps || previous->ranks != m_grid->ranks)) {
        m_axis->setCurrentIndex(m_grid->steps.size() == 1 ? 1 : 0);
        m_quantity->setCurrentIndex(m_grid->result->dumpPairs.front().dumpPair.bench.empty() ? 1 : 0);
    }
    followSelection();
}

bool TensorAcrossRun::isBusy() const
{
    return m_job->isRunning();
}

void TensorAcrossRun::showEvent(QShowEvent *)
{
    followSelection();
}

void TensorAcrossRun::forget()
{
    m_address.reset();
    m_samples.clear();
    m_isRead.assign(m_grid ? m_grid->cells.size() : 0, false);
    m_unreadableCount = 0;
    m_job->cancel();
}

void TensorAcrossRun::followSelection()
{
    const ComparisonPtr &comparison = m_workspace.comparison();
    if (!isVisible())
        return;
    m_openDumpPairIndex = m_grid ? m_grid->getOpenDumpPairIndex(m_workspace) : std::nullopt;
    // Opening another dump pair clears the selection for a moment, which must not lose what was read.
    const std::optional<TensorAddress> address = m_openDumpPairIndex && m_workspace.selectedPair()
        ? addressOfTensor(*comparison->alignment, m_workspace.selectedPair(), m_workspace.selectedRow())
        : m_address;
    if (address != m_address) {
        forget();
        m_address = address;
        m_isRead[*m_openDumpPairIndex] = true;
        if (const auto sample = address ? sampleTensor(*comparison, *m_openDumpPairIndex, *address) : std::nullopt)
            m_samples.push_back(*sample);
        if (address && m_loader && isQuickToRead(*m_grid->result))
            load();
    }
    refresh();
}

void TensorAcrossRun::load()
{
    std::vector<std::size_t> unread;
    for (std::size_t dumpPairIndex = 0; dumpPairIndex < m_isRead.size(); ++dumpPairIndex) {
        if (!m_isRead[dumpPairIndex])
            unread.push_back(dumpPairIndex);
    }
    // The open rank's and the open step's lines come first, so that stopping early leaves something to read.
    const QPoint open = m_grid->cells[m_openDumpPairIndex.value_or(0)];
    std::ranges::stable_sort(unread, {}, [&](std::size_t dumpPairIndex) {
        return std::pair(m_grid->cells[dumpPairIndex].y() != open.y(), m_grid->cells[dumpPairIndex].x() != open.x());
    });
    const auto take = [this](const SampleBatch &batch) {
        for (const std::size_t dumpPairIndex : batch.dumpPairs)
            m_isRead[dumpPairIndex] = true;
        m_samples.insert(m_samples.end(), batch.samples.begin(), batch.samples.end());
        m_unreadableCount += batch.unreadableCount;
        refresh();
    };
    const auto read = [unread, take, job = m_job, loader = m_loader, address = *m_address](const TaskContext &task) {
        constexpr int batchMilliseconds = 250;
        SampleBatch batch;
        QElapsedTimer timer;
        timer.start();
        for (const std::size_t dumpPairIndex : unread) {
            task.throwIfCancelled();
            batch.dumpPairs.push_back(dumpPairIndex);
            try {
                if (const auto sample = sampleTensor(*loader(dumpPairIndex, task), dumpPairIndex, address))
                    batch.samples.push_back(*sample);
            } catch (const Error &) {
                ++batch.unreadableCount;
            }
            if (timer.hasExpired(batchMilliseconds)) {
                job->post(task, [take, full = std::exchange(batch, {})] { take(full); });
                timer.start();
            }
        }
        return batch;
    };
    m_job->start(read, take);
}

QString TensorAcrossRun::statusText() const
{
    const auto readCount = static_cast<std::size_t>(std::ranges::count(m_isRead, true));
    if (!m_address)
        return tr("Select a node or a tensor to follow it across steps and ranks.");
    if (readCount < m_isRead.size())
        return tr("%1 of %2 dumps read.").arg(readCount).arg(m_isRead.size());
    if (m_unreadableCount > 0)
        return tr("%1 of %2 dumps could not be read.").arg(m_unreadableCount).arg(m_isRead.size());
    if (m_samples.size() < m_isRead.size())
        return TranslatableMessage::tr("%1 of %2 dumps %{1:has|have} this tensor.")
            .arg(m_samples.size())
            .arg(m_isRead.size())
            .toQString();
    return {};
}

void TensorAcrossRun::refresh()
{
    const QVariant statistic = m_quantity->currentData();
    m_plot->setContent({m_grid, m_samples,
                        statistic.isValid() ? std::optional(static_cast<Statistic>(statistic.toInt())) : std::nullopt,
                        m_openDumpPairIndex, m_axis->currentIndex() == 1});
    m_title->setText(m_address ? toQString(m_address->node + '.' + m_address->slot) : QString());
    for (QWidget *widget : std::initializer_list<QWidget *>{m_title, m_quantity, m_axis, m_plot})
        widget->setVisible(m_address.has_value());
    m_status->setText(statusText());
    m_status->setAlignment(m_address ? Qt::AlignLeft | Qt::AlignVCenter : Qt::AlignCenter);
    m_status->setVisible(!m_status->text().isEmpty());
    m_button->setText(isBusy() ? tr("Stop") : tr("Read the Others"));
    m_button->setVisible(m_address && m_loader && std::ranges::count(m_isRead, false) > 0);
}

} // namespace driftscope
