/* The marks of a mock exam that is over: in all, by skill and by question. */
#pragma once

#include "workspace/exam.h"

typedef struct {
    const char *id, *title; /* these live with the Course */
    double points, max_points;
} SkillScore;

typedef struct {
    const Exam *exam;
    double points, max_points;
    GPtrArray *marks;  /* of Marks, by question */
    GArray *skills;    /* of SkillScore, the weakest first; a question counts for each of its own */
    GPtrArray *reread; /* of Item: those whose questions lost points, in the paper's order */
} ExamReview;

/* Marks an exam that has been handed in, and borrows it. The caller owns the result. */
ExamReview *exam_review_new(const Exam *exam);
void exam_review_free(ExamReview *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExamReview, exam_review_free)

/* The total, the skills and the lessons to reread. Lesson i has the tag i + 1. */
void exam_review_write_summary(const ExamReview *review, Document *document);

/* One question, with each part's answer, verdict and worked solution. */
void exam_review_write_question(const ExamReview *review, guint question, Document *document);
