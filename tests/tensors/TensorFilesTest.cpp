// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/TensorFiles.h"
#include "compare/metrics/Elements.h"
#include "compare/metrics/ValueReader.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"
#include "tests/tensors/TensorFixture.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <numeric>

using namespace driftscope;
using namespace driftscope::test;

class TensorFilesTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void readsWhatTorchAndNumpyRead_data()
    {
        QTest::addColumn<QJsonObject>("expected");
        const QJsonObject files
            = QJsonDocument::fromJson(QByteArray::fromStdString(readFile(sampleDirectory() + "/expected.json")))
                  .object();
        QVERIFY(files.size() > 50);
        for (const QString &file : files.keys())
            QTest::newRow(qPrintable(file)) << files[file].toObject();
    }

    void readsWhatTorchAndNumpyRead()
    {
        QFETCH(const QJsonObject, expected);
        const auto tensor = TensorFiles().open(sampleDirectory(), QTest::currentDataTag());
        QCOMPARE(toQString(getTraits(tensor->dtype()).name), expected[u"dtype"].toString());
        Dimensions shape;
        for (const QJsonValueConstRef length : expected[u"shape"].toArray())
            shape.push_back(length.toInteger());
        QCOMPARE(tensor->shape().dimensions, shape);

        const QJsonArray elements = expected[u"elements"].toArray();
        QCOMPARE(tensor->shape().elementCount, elements.size());
        std::vector<std::byte> bytes(static_cast<std::size_t>(elements.size()) * getTraits(tensor->dtype()).bytes);
        tensor->read(0, elements.size(), bytes.data());
        for (qsizetype index = 0; index < elements.size(); ++index) {
            const ExactNumber actual
                = decodeExactly(Elements{tensor->dtype(), bytes.data()}.from(static_cast<std::size_t>(index)));
            const QString real = elements[index][0].toString();
            const long double number = isInexact(tensor->dtype()) ? real.toDouble() : std::stold(real.toStdString());
            QVERIFY2(actual.real == number || (std::isnan(actual.real) && std::isnan(number)), qPrintable(real));
            QCOMPARE(actual.imaginary, elements[index][1].toString().toDouble());
        }
    }

    void everyRangeOfAViewIsAPartOfTheWhole()
    {
        for (const char *file : {"permuted.pt", "sliced.pt", "expanded.pt", "overlapping.pt", "fortran.npy"}) {
            const auto tensor = TensorFiles().open(sampleDirectory(), file);
            const Numbers whole = getNumbers(*tensor);
            for (auto first = std::ssize(whole); first-- > 0;) {
                Numbers part(std::min<std::size_t>(7, whole.size() - static_cast<std::size_t>(first)));
                readAsDoubles(*tensor, first, part);
                QVERIFY2(std::equal(part.begin(), part.end(), whole.begin() + first), file);
            }
        }
    }

    void aTransposedTensorCanSpanSeveralTiles()
    {
        constexpr std::size_t rows = 1031;
        constexpr std::size_t columns = 1200;
        Numbers stored(rows * columns);
        std::iota(stored.begin(), stored.end(), 0);
        const Numbers read = getNumbers(*readerOfFile(npyBytes("<f8", "(1031, 1200)", getBytes(stored), true)));
        std::size_t wrongCount = 0;
        for (std::size_t position = 0; position < read.size(); ++position)
            wrongCount += read[position] != stored[position % columns * rows + position / columns];
        QCOMPARE(wrongCount, 0U);
    }

    void twoOpaqueBytesInNumpyAreBFloat16()
    {
        const auto tensor = getReader({2}, "<V2", getBytes<std::uint16_t>({0x3fc0, 0xc100}));
        QCOMPARE(tensor->dtype(), DType::BFloat16);
        QCOMPARE(getNumbers(*tensor), Numbers({1.5, -8}));
    }

    void hiFloat8HasItsPublishedRange()
    {
        Numbers positive;
        for (const float value : float8Values(DType::HiFloat8)) {
            if (value > 0 && std::isfinite(value))
                positive.push_back(value);
        }
        std::ranges::sort(positive);
        QCOMPARE(positive.size(), 126U);
        QVERIFY(std::ranges::adjacent_find(positive) == positive.end());
        QCOMPARE(positive.front(), 0x1p-22);
        QCOMPARE(positive.back(), 0x1p15);
    }
};

DRIFTSCOPE_TEST(TensorFilesTest)
#include "TensorFilesTest.moc"
