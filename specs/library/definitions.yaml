hypertension: {name: hypertension, tables: [condition], include: [316866], aliases: [high blood pressure]}
